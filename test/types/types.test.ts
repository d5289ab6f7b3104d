import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { codeBlocks, root, runExample } from "../support/docs.js";

test("ids, input, output and context are inferred, and the example shop compiles", () => {
  const { stdout, status } = spawnSync("node_modules/.bin/tsc", ["-p", "test/types"], { cwd: root, encoding: "utf8" });
  expect([stdout, status]).toEqual(["", 0]);
});

test("they are inferred with oRPC 2 too", () => {
  const { stdout, status } = spawnSync("node_modules/.bin/tsc", ["-p", "test/orpc2"], { cwd: root, encoding: "utf8" });
  expect([stdout, status]).toEqual(["", 0]);
});

test("the example for oRPC 2 compiles and runs on 1.x as well", async () => {
  expect(await runExample(codeBlocks("docs/orpc-2.md")[0])).toBe("customer_1\n");
});
