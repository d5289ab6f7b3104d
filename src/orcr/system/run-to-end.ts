import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Env } from "../contract/protocol.js";

const KEPT_CHARACTERS = 2 ** 20;

interface RunToEndOptions {
  cwd: string | undefined;
  env: Env;
  /** Kills the command. */
  signal?: AbortSignal | undefined;
  /** Ends what else might hold the output open. */
  afterExit?(): Promise<void>;
}

/** Runs a command, and ends what it left running. Gives its exit code, null if it was killed, and the last of its output. */
export async function runToEnd([program = "", ...args]: string[], { cwd, env, signal, afterExit }: RunToEndOptions) {
  signal?.throwIfAborted();
  const child = spawn(program, args, { cwd, env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => {
      output += text;
      if (output.length > 2 * KEPT_CHARACTERS) output = output.slice(-KEPT_CHARACTERS);
    });
  }
  function kill(): void {
    try {
      if (child.pid) process.kill(-child.pid, "SIGKILL");
    } catch {
      // Nothing of it is left.
    }
  }
  const closed = new Promise((resolve) => child.once("close", resolve));
  signal?.addEventListener("abort", kill);
  const [code] = await once(child, "exit").finally(() => signal?.removeEventListener("abort", kill));
  kill();
  await afterExit?.();
  await Promise.race([closed, once(AbortSignal.timeout(1000), "abort")]);
  return { code: code as number | null, output: output.slice(-KEPT_CHARACTERS) };
}
