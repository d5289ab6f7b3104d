import { delimiter, resolve } from "node:path";
import { invalidRequest } from "../../contract/errors.js";
import type { Env } from "../../contract/protocol.js";
import { findExecutable } from "../../system/executable.js";

/** Refuses now a program that would fail to start at three in the morning. */
export function checkProgram([program = ""]: string[], cwd: string, env: Env): void {
  const folders = program.includes("/") ? [""] : (env.PATH ?? "/usr/bin:/bin").split(delimiter);
  if (folders.some((folder) => findExecutable(resolve(cwd, folder, program)))) return;
  const where = program.includes("/") ? `an executable file, seen from ${cwd}` : "a program on the PATH";
  const hint = /\s/.test(program) ? " No shell reads a loop's command: give each word apart, or use sh -c." : "";
  throw invalidRequest(`${JSON.stringify(program.slice(0, 200))} is not ${where}.${hint}`, { field: "argv" });
}
