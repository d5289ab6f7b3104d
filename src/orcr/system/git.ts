import { execFile, execFileSync } from "node:child_process";
import { promisify } from "node:util";
import type { Env } from "../contract/protocol.js";

// Agents can edit hooks that a repository keeps among its files, and must not get them run by the server.
const NO_HOOKS = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"];
/** A caller inside a git hook has these, and they would point every command at its repository. */
const LOCATORS = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY)$/;

export const withoutLocators = <Value>(env: Record<string, Value>) =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !LOCATORS.test(name)));

const options = (env: Env) => ({ env: withoutLocators(env), encoding: "utf8", maxBuffer: 2 ** 28 }) as const;

export const gitSync = (folder: string, args: string[], env: Env) =>
  execFileSync("git", [...NO_HOOKS, "-C", folder, ...args], { ...options(env), stdio: "pipe" });

export const git = async (folder: string, args: string[], env: Env = process.env) =>
  (await promisify(execFile)("git", [...NO_HOOKS, "-C", folder, ...args], options(env))).stdout;

export const complaintOf = (error: unknown) =>
  String((error as { stderr?: string }).stderr || (error as Error).message)
    .trim()
    .replace(/^fatal: /, "");
