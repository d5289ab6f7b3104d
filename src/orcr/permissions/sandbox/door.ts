// How `orcr` commands in a sandbox reach the server. The real socket takes a caller's word for its process id and its
// environment, so it is hidden, and this one passes each request on with only what is the agent's own.
import { once } from "node:events";
import { rmSync } from "node:fs";
import { connect, createServer, type Server, type Socket } from "node:net";
import { join, relative } from "node:path";
import { type Env, encodeFrame, type RequestFrame, readFrames } from "../../contract/protocol.js";
import { findHome, socketPath } from "../../system/home.js";
import { withheldVariables } from "./credentials.js";
import { filesOf, isOwnValue, type Policy } from "./policy.js";
import { OUTER, REPLACED } from "./variables.js";

const MAX_CONNECTIONS = 256;

export const doorOf = (dir: string): string => join(filesOf(dir).door, "orcr.sock");

/** A new agent's program starts outside the sandbox, where a variable such as `NODE_OPTIONS` would run anything. */
async function ownVariables(policy: Policy, env: Env): Promise<Env> {
  const outer = REPLACED.map((name) => [name, env[OUTER + name]] as const);
  const kept = [...Object.entries(env), ...outer].filter(([name, value]) => isOwnValue(policy, name, value));
  return { ...Object.fromEntries(kept), ...(await withheldVariables(policy)), ...policy.places, PWD: env.PWD };
}

async function vouchFor(policy: Policy, line: string): Promise<RequestFrame> {
  const { pid: _pid, pool: _pool, token, env, ...rest }: RequestFrame = JSON.parse(line);
  return {
    ...rest,
    token: isOwnValue(policy, "ORCR_TOKEN", token) ? token : undefined,
    env: env && (await ownVariables(policy, env)),
  };
}

function relay(policy: Policy, inner: Socket, serverPath: string): void {
  const outer = connect(serverPath);
  let passed = Promise.resolve();
  const pass = (line: string) => {
    inner.pause();
    passed = passed.then(async () => {
      // The server explains what is wrong with a request that is no object.
      const frame = await vouchFor(policy, line)
        .then(encodeFrame)
        .catch(() => "?\n");
      if (outer.write(frame)) inner.resume();
    });
  };
  readFrames(
    inner,
    (line) => line.trim() && pass(line),
    () => inner.destroy(),
  );
  outer.on("drain", () => inner.resume()).pipe(inner);
  inner.on("end", () => passed.then(() => outer.end()));
  inner.on("error", () => inner.destroy()).on("close", () => outer.destroy());
  outer.on("error", () => inner.destroy());
}

export async function openDoor(current: () => Policy): Promise<Server> {
  const policy = current();
  const home = findHome({ ORCR_HOME: policy.home });
  const door = createServer({ allowHalfOpen: true }, (socket) => relay(current(), socket, socketPath(home)));
  door.maxConnections = MAX_CONNECTIONS;
  rmSync(doorOf(policy.dir), { force: true });
  await once(door.listen(socketPath(home, relative(policy.home, doorOf(policy.dir)))), "listening");
  return door.on("error", () => {}).unref();
}
