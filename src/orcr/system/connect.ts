import type { Socket } from "node:net";
import { errnoOf } from "../contract/errors.js";
import type { Home } from "./home.js";
import { socketPath } from "./home.js";

const net = process.getBuiltinModule("node:net");

/** Undefined when no server listens. */
export function connectSocket(home: Home): Promise<Socket | undefined> {
  return new Promise((resolve, reject) => {
    const socket = net.connect(socketPath(home), () => resolve(socket));
    socket.on("error", (error) => {
      const absent = ["ENOENT", "ECONNREFUSED", "ECONNRESET", "EAGAIN", "ENOTSOCK"].includes(errnoOf(error) ?? "");
      if (absent) resolve(undefined);
      else reject(error);
    });
  });
}
