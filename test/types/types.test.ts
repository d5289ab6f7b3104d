import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { root } from "../support/docs.js";

test("ids, input, output and context are inferred, and the example shop compiles", () => {
  const { stdout, status } = spawnSync("node_modules/.bin/tsc", ["-p", "test/types"], { cwd: root, encoding: "utf8" });
  expect([stdout, status]).toEqual(["", 0]);
});
