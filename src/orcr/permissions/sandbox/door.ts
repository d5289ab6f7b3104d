// How `orcr` commands in a sandbox reach the server. The real socket takes a caller's word for its process id and its
// environment, so it is hidden, and this one passes each request on with only what is the agent's own.
import { once } from "node:events";
import { rmSync } from "node:fs";
import { connect, createServer, type Server, type Socket } from "node:net";
import { join, relative } from "node:path";
import { type Env, encodeFrame, type RequestFrame, readFrames } from "../../contract/protocol.js";
import { findHome, socketPath } from "../../system/home.js";
import { attempt } from "./disk.js";
import { digestOf, filesOf, type Policy } from "./policy.js";
import { OUTER, REPLACED } from "./variables.js";

const MAX_CONNECTIONS = 256;

export const doorOf = (dir: string): string => join(filesOf(dir).door, "orcr.sock");

const isOwn = ({ dir, digests }: Policy, name: string, value: unknown) =>
  typeof value === "string" && digests[name] === digestOf(dir, value);

/** A new agent's program starts outside the sandbox, where a variable such as `NODE_OPTIONS` would run anything. */
function ownVariables(policy: Policy, env: Env): Env {
  const outer = REPLACED.map((name) => [name, env[OUTER + name]] as const);
  const kept = [...Object.entries(env), ...outer].filter(([name, value]) => isOwn(policy, name, value));
  return { ...Object.fromEntries(kept), ...policy.places, PWD: env.PWD };
}

function vouchFor(policy: Policy, { pid: _pid, pool: _pool, token, env, ...rest }: RequestFrame): RequestFrame {
  return {
    ...rest,
    token: isOwn(policy, "ORCR_TOKEN", token) ? token : undefined,
    env: env && ownVariables(policy, env),
  };
}

function relay(policy: Policy, inner: Socket, serverPath: string): void {
  const outer = connect(serverPath);
  const pass = (line: string) => {
    // The server explains what is wrong with a request that is no object.
    const frame = attempt(() => encodeFrame(vouchFor(policy, JSON.parse(line)))) ?? "?\n";
    if (!outer.write(frame)) inner.pause();
  };
  readFrames(
    inner,
    (line) => line.trim() && pass(line),
    () => inner.destroy(),
  );
  outer.on("drain", () => inner.resume()).pipe(inner);
  inner.on("end", () => outer.end());
  inner.on("error", () => inner.destroy()).on("close", () => outer.destroy());
  outer.on("error", () => inner.destroy());
}

export async function openDoor(policy: Policy): Promise<Server> {
  const home = findHome({ ORCR_HOME: policy.home });
  const door = createServer({ allowHalfOpen: true }, (socket) => relay(policy, socket, socketPath(home)));
  door.maxConnections = MAX_CONNECTIONS;
  rmSync(doorOf(policy.dir), { force: true });
  await once(door.listen(socketPath(home, relative(policy.home, doorOf(policy.dir)))), "listening");
  return door.on("error", () => {}).unref();
}
