import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { createHome } from "./support/home.js";

const demo = (env) => promisify(execFile)(process.execPath, ["examples/fleet/demo.mjs"], { env });

test("the demo prints three answers, and removes its home", async () => {
  const { env, cwd } = await createHome();
  const { stdout } = await demo({ ...env, TMPDIR: cwd });
  expect(stdout.match(/^(Yes|Not yet)\. .*$/gm)).toHaveLength(3);
  expect(readdirSync(cwd)).toEqual([]);
});

test("without tmux, the demo says so and succeeds", async () => {
  expect((await demo({ PATH: "/nowhere" })).stdout).toMatch(/skipped: it needs tmux/);
});
