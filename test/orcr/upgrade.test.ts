import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { root } from "../support/docs.js";
import { pending, timesRun } from "./support/governance.js";
import { createHome } from "./support/home.js";
import { install } from "./support/install.js";
import { loopsOf, RARELY } from "./support/loops.js";

function installAs(folder: string, version: string) {
  install(root, folder);
  const file = join(folder, "dist/version.js");
  writeFileSync(file, readFileSync(file, "utf8").replace(/".*"/, `"${version}"`));
}

test("agents, an approval and a loop's run carry on through an upgrade", async () => {
  const home = await createHome();
  const loops = loopsOf(home);
  const folder = join(home.base, "package");
  const bin = join(folder, "dist/orcr/cli/bin.cjs");
  const orcr = (...args: string[]) =>
    promisify(execFile)(process.execPath, [bin, ...args], { cwd: home.cwd, env: home.env });

  installAs(folder, "1.0.0");
  await orcr("agent", "run", "--name", "asker", "-p", "@escalate echo ran >> count");
  const script = `echo begun; until [ -e go ]; do sleep 0.1; done; node "${bin}" agent ask --name late -p after`;
  await orcr("loop", "create", "job", RARELY, "--", "sh", "-c", script);
  const run = await loops.start("job");
  await loops.printed(run);
  const [{ id }] = await pending(home);

  installAs(folder, "1.1.0");
  expect(await orcr("agent", "ask", "--name", "mixed", "-p", "hi")).toEqual({
    stdout: "mock: hi\n",
    stderr: expect.stringMatching(/^warning: The server is version 1.0.0, and this command is 1.1.0. Run: [^\n]*\n$/),
  });
  expect((await orcr("server", "stop")).stderr).toBe("");
  expect(await orcr("server", "status")).toEqual({ stdout: expect.stringMatching(/version +1.1.0/), stderr: "" });

  await orcr("approval", "approve", id);
  await home.answer("asker");
  expect(timesRun(home, "count")).toBe(1);
  await orcr("agent", "send", "asker", "@mcp orcr agent_ls {}");
  expect(await home.answer("asker")).toContain('"path":"asker"');
  writeFileSync(join(home.cwd, "go"), "");
  await loops.until(run, "ok");
  expect(await loops.output("job")).toEqual(["begun", "mock: after"]);
});
