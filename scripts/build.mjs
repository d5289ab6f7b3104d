import { rmSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "./run.mjs";

rmSync(join(root, "dist"), { recursive: true, force: true });
run(join(root, "node_modules/.bin/tsc"), []);
await import("./bundle-console.mjs");
await import("./bundle-top.mjs");
