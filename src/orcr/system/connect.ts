import type { Socket } from "node:net";
import { environmentError, errnoOf } from "../contract/errors.js";
import type { Home } from "./home.js";
import { socketPath } from "./home.js";

const net = process.getBuiltinModule("node:net");

/** A sandbox hides its home's socket, and has one of its own. */
function sandboxSocket({ root }: Home): string | undefined {
  const name = process.env.ORCR_SANDBOX?.split("/").at(-1);
  const door = `sandbox/${name}/door`;
  return name && process.getBuiltinModule("node:fs").existsSync(`${root}/${door}`) ? `${door}/orcr.sock` : undefined;
}

const NO_SERVER = "The server cannot be reached from this sandbox, nor started from it. Try again once it runs.";

/** Undefined when no server listens. */
export function connectSocket(home: Home): Promise<Socket | undefined> {
  return new Promise((resolve, reject) => {
    const door = sandboxSocket(home);
    const socket = net.connect(socketPath(home, door), () => resolve(socket));
    socket.on("error", (error) => {
      const absent = ["ENOENT", "ECONNREFUSED", "ECONNRESET", "EAGAIN", "ENOTSOCK"].includes(errnoOf(error) ?? "");
      if (absent && door) reject(environmentError("server_start_failed", NO_SERVER));
      else if (absent) resolve(undefined);
      else reject(error);
    });
  });
}
