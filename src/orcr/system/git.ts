import { execFile, execFileSync } from "node:child_process";
import { promisify } from "node:util";
import type { Env } from "../contract/protocol.js";

// Agents can edit hooks that a repository keeps among its files, and make repositories of their own inside it.
// Neither may get a program run by the server.
const RUN_NOTHING = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "submodule.recurse=false",
  "maintenance.auto=false",
];
/** A caller inside a git hook has these, and they would point every command at its repository. */
const LOCATORS = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY)$/;

export const withoutLocators = <Value>(env: Record<string, Value>) =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !LOCATORS.test(name)));

export interface GitPlace {
  /** Where git runs. With `gitDir`, it is taken as the working tree. */
  folder?: string;
  /** Named outright, so that no `.git` file in the folder has a say. */
  gitDir?: string;
  env: Env;
  /** Each is `key=value`. */
  settings?: string[];
  /** Default: no limit. */
  timeoutMs?: number;
}

function invocation({ folder, gitDir, env, settings = [], timeoutMs: timeout }: GitPlace, args: string[]) {
  const where = [
    ...(folder ? ["-C", folder] : []),
    ...(gitDir ? [`--git-dir=${gitDir}`] : []),
    ...(folder && gitDir ? ["--work-tree=."] : []),
  ];
  const argv = [...[...RUN_NOTHING, ...settings].flatMap((setting) => ["-c", setting]), ...where, ...args];
  return { argv, options: { env: withoutLocators(env), encoding: "utf8", maxBuffer: 2 ** 28, timeout } as const };
}

export function gitBytes(place: GitPlace, args: string[]): Buffer {
  const { argv, options } = invocation(place, args);
  return execFileSync("git", argv, { ...options, encoding: "buffer", stdio: "pipe" });
}

export const gitSync = (place: GitPlace, args: string[]): string => gitBytes(place, args).toString();

export async function git(place: GitPlace, args: string[], input?: string): Promise<string> {
  const { argv, options } = invocation(place, args);
  const running = promisify(execFile)("git", argv, options);
  running.child.stdin?.on("error", () => {}).end(input);
  return (await running).stdout;
}

/** For a `catch` after a command whose exit code 1 means "no" or "none". */
export function orNone(error: unknown): undefined {
  if ((error as { code?: unknown }).code !== 1) throw error;
}

/** The items of output that was asked for with `-z`. */
export const itemsOf = (output: string) => output.split("\0").slice(0, -1);

export const complaintOf = (error: unknown) =>
  String((error as { stderr?: string }).stderr || (error as Error).message)
    .trim()
    .replace(/^(fatal|error): /, "");
