// `npm start`: the library's example, which takes the arguments, and then orcr's.
import { spawnSync } from "node:child_process";
import { root } from "./run.mjs";

const args = process.argv.slice(2);
const node = (...program) => spawnSync(process.execPath, program, { cwd: root, stdio: "inherit" }).status ?? 1;

process.exitCode = node("--import", "tsx", "examples/support/main.ts", ...args);
if (process.exitCode === 0 && !args.includes("--help")) {
  console.log();
  process.exitCode = node("examples/fleet/demo.mjs");
}
