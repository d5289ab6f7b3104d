import { spawn } from "node:child_process";
import { once } from "node:events";
import { findHome } from "../../system/home.js";
import { attempt } from "./disk.js";
import type { AskHost } from "./network.js";
import { type SandboxRequest, sandboxDir } from "./policy.js";
import { createSandbox, removeSandbox, Sandbox } from "./sandbox.js";
import { inSandbox } from "./scripts.js";

const KEPT_CHARACTERS = 2 ** 20;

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
    const [program = "", ...args] = inSandbox(sandbox.dir, argv);
    const options = { cwd: cwd ?? request.folders[0], env: request.env, detached: true };
    const child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
    let output = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text) => {
        output += text;
        if (output.length > 2 * KEPT_CHARACTERS) output = output.slice(-KEPT_CHARACTERS);
      });
    }
    const kill = () => attempt(() => child.pid && process.kill(-child.pid, "SIGKILL"));
    const closed = new Promise((resolve) => child.once("close", resolve));
    signal?.addEventListener("abort", kill);
    const [code] = await once(child, "exit").finally(() => signal?.removeEventListener("abort", kill));
    // What it left running would hold its output open.
    kill();
    await sandbox.remove();
    await Promise.race([closed, once(AbortSignal.timeout(1000), "abort")]);
    return { code: code as number | null, output: output.slice(-KEPT_CHARACTERS) };
  } finally {
    await sandbox.remove();
  }
}
