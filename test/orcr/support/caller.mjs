// Talks to a home as its users can: through the SDK, and over the socket as docs/orcr/server.md describes it.
import { once } from "node:events";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { createOrcr } from "orpc-agent/orcr";

/** The SDK wraps these, and a test may want the method's own result. */
const WRAPPED = ["agent.run", "agent.attach"];

/** Undefined if no server listens. It goes through a link, since a home's path may be too long for a socket. */
async function open(root) {
  const links = mkdtempSync("/tmp/orcr-link-");
  symlinkSync(root, join(links, "home"));
  const socket = connect(join(links, "home", "orcr.sock"));
  const connected = await once(socket, "connect").catch(() => undefined);
  rmSync(links, { recursive: true });
  return connected && socket;
}

export function callerWith(env, cwd) {
  const sdk = createOrcr({ env });

  /** Sends one frame as it is, and gives its result. Undefined if no server answers; it starts none. */
  async function request(frame) {
    const socket = await open(env.ORCR_HOME);
    if (!socket) return undefined;
    socket.end(`${JSON.stringify({ protocol: 1, id: 1, ...frame })}\n`);
    for await (const line of createInterface({ input: socket })) {
      const { ok, result, error } = JSON.parse(line);
      if (ok === undefined) continue;
      socket.destroy();
      if (ok) return result;
      throw Object.assign(new Error(error.message), error);
    }
    return undefined;
  }

  const callHere = (method, params = {}) =>
    request({ method, params, pid: process.pid, token: env.ORCR_TOKEN, env: { ...env, PWD: cwd } });

  async function call(method, params = {}) {
    if (WRAPPED.includes(method))
      return (await callHere(method, params)) ?? sdk.server.start().then(() => callHere(method, params));
    const withFolder = cwd && ["loop.create", "task.add"].includes(method) ? { cwd, ...params } : params;
    return method.split(".").reduce((group, name) => group[name], sdk)(withFolder);
  }

  const isRunning = async () => (await open(env.ORCR_HOME))?.destroy() !== undefined;
  return { sdk, request, call, callHere, isRunning };
}
