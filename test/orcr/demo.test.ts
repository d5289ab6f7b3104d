import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { createHome } from "./support/home.js";

const demo = (env) => promisify(execFile)(process.execPath, ["examples/fleet/demo.mjs"], { env });

test("the demo prints three answers, lands three tasks, and removes its home", async () => {
  const { env, cwd } = await createHome();
  const { stdout } = await demo({ ...env, TMPDIR: cwd });
  expect(stdout.match(/^(Yes|Not yet)\. .*$/gm)).toHaveLength(3);
  expect(stdout).toMatch(/^refunds +landed +\S+ +2\/3/m);
  expect(stdout).toContain("3 landed, 0 to review, 0 failed");
  expect(readdirSync(cwd)).toEqual([]);
});

test("without tmux, the demo says so and succeeds", async () => {
  expect((await demo({ PATH: "/nowhere" })).stdout).toMatch(/skipped: it needs tmux/);
});
