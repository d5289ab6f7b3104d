// Brings a fresh clone, or a stale one, to a built state. `--live` adds what the live tests need.
import { statSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "./run.mjs";

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function install(folder, flags) {
  if (changedAt(join(folder, "node_modules/.package-lock.json")) >= changedAt(join(folder, "package-lock.json")))
    return;
  console.error(`Installing dependencies in ${folder}`);
  run("npm", ["ci", "--include=dev", "--loglevel=error", ...flags], { cwd: folder });
}

install(root, ["--ignore-scripts"]);
if (process.argv.includes("--live")) install(join(root, "test/live"), []);
await import("./build.mjs");
