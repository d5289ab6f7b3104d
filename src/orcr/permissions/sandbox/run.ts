import { findHome } from "../../system/home.js";
import { runToEnd } from "../../system/run-to-end.js";
import type { AskHost } from "./network.js";
import { type SandboxRequest, sandboxDir } from "./policy.js";
import { createSandbox, removeSandbox, Sandbox } from "./sandbox.js";
import { inSandbox } from "./scripts.js";

export interface SandboxedCommand {
  argv: string[];
  /** Default: the first of the sandbox's folders. */
  cwd?: string;
  /** Kills the command. */
  signal?: AbortSignal;
  /** Default: a host that is not listed is refused. */
  askHost?: AskHost;
}

/**
 * Runs one command in a sandbox of its own, which goes with all that the command left running. Gives the exit code,
 * which is null for a command that was killed, and the last of its output. Ask `sandboxFault` first.
 */
export async function runInSandbox(request: SandboxRequest, { argv, cwd, signal, askHost }: SandboxedCommand) {
  // A process that was killed may have left one of this name.
  await removeSandbox(sandboxDir(findHome(request.env).root, request.id));
  const sandbox = new Sandbox(createSandbox(request), askHost);
  try {
    await sandbox.prepare();
    signal?.throwIfAborted();
    const options = { cwd: cwd ?? request.folders[0], env: request.env, signal };
    return await runToEnd(inSandbox(sandbox.dir, argv), { ...options, afterExit: () => sandbox.remove() });
  } finally {
    await sandbox.remove();
  }
}
