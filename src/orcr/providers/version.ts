import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Environment } from "../system/markers.js";
import { lastLines } from "./text.js";

const TIMEOUT_MS = 30_000;
const VERSION = /\d+\.\d+\.\d+(-[\w.]*\w)?/;

/** A program's path, with the version that it reports beside the one that orcr's tests run. Fails if it does not run. */
export async function describeProgram(
  bin: string,
  testedVersion: string | undefined,
  env: Environment,
): Promise<string> {
  if (!testedVersion) return bin;
  const running = promisify(execFile)(bin, ["--version"], { env, timeout: TIMEOUT_MS });
  running.child.stdin?.end();
  const { stdout, stderr } = await running.catch((error) => {
    const said = /^.*error.*$/im.exec(error.stderr ?? "")?.[0] ?? lastLines(error.message, 1);
    throw new Error(`${bin} does not run (tested: ${testedVersion}): ${said.trim()}`);
  });
  return `${bin}, version ${VERSION.exec(`${stdout} ${stderr}`)?.[0] ?? "unknown"} (tested: ${testedVersion})`;
}
