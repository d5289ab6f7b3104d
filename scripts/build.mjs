import { chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "./run.mjs";

rmSync(join(root, "dist"), { recursive: true, force: true });
run(join(root, "node_modules/.bin/tsc"), []);
const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
writeFileSync(join(root, "dist/version.js"), `export const VERSION = ${JSON.stringify(version)};\n`);
// npm does this on install, but a linked checkout is rebuilt after that.
chmodSync(join(root, "dist/orcr/cli/bin.cjs"), 0o755);
await import("./bundle-console.mjs");
await import("./write-indexes.mjs");
