import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Makes `cwd` a repository with `files` in one commit on main, and gives a way to run git there. */
export function makeRepository({ cwd, env }, files) {
  const git = (...args) => execFileSync("git", args, { cwd, env, encoding: "utf8" }).trim();
  mkdirSync(cwd, { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  git("init", "--quiet", "--initial-branch=main");
  git("config", "user.name", "owner");
  git("config", "user.email", "owner@example.com");
  git("add", ".");
  git("commit", "--quiet", "--allow-empty", "-m", "base");
  return git;
}
