// What is kept of a turn besides its answer: its tokens, its remarks, and a hook's refusal.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tell } from "./support/governance.js";
import { createHome, eventually } from "./support/home.js";

test("tokens count as they are spent, once through a crash, and after a kill and a prune", async () => {
  const home = await createHome();
  const total = async () => (await home.call("usage.sum")).total;
  await home.run("a", "@tokens 1000 10\n@tokens 2000 20\n@hang");
  await eventually(async () => expect(await total()).toMatchObject({ input: 3000, output: 30 }));
  await home.killServer();
  await home.json("agent", "kill", "a");
  expect(await home.turns("a")).toMatchObject([{ state: "interrupted", usage: [{ input: 3000, output: 30 }] }]);

  await eventually(async () => {
    await home.call("prune", { olderThan: "1ms" });
    await expect(home.get("a")).rejects.toMatchObject({ code: "not_found" });
  });
  expect((await home.json("usage", "a")).rows).toMatchObject([{ path: "a", provider: "mock", input: 3000 }]);
});

test("logs show what was said on the way to an answer, and a refusal comes with the hook's words", async () => {
  const home = await createHome();
  await home.run("a");
  expect(await tell(home, "a", "@remark First I look.\n@say Found it.")).toBe("Found it.");
  expect((await home.orcr("agent", "logs", "a")).stdout).toMatch(/\nFirst I look\.\nFound it\.\n$/);

  expect(await tell(home, "a", "@run true")).toBe("");

  await home.call("agent.send", { target: "a", prompt: "@refuse No secrets" });
  const { code, result } = await home.attempt("agent", "wait", "a");
  expect([code, result.targets[0]]).toMatchObject([
    5,
    { reason: "refused", error: expect.stringContaining("No secrets") },
  ]);
  expect((await home.turns("a")).at(-1)).toMatchObject({ state: "refused", refusal: "No secrets", response: null });
  expect((await home.orcr("agent", "logs", "a", "--tail", "1")).stdout).toContain("[refused] No secrets");
});

test("doctor gives each program's version beside the tested one, and warns of one that does not run", async () => {
  const home = await createHome();
  const install = (name, script) =>
    writeFileSync(join(home.base, "bin", name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  install("codex", "echo codex-cli 0.1.2-alpha.3");
  install("pi", "echo 'SyntaxError: too new' >&2; exit 1");
  const { checks } = await home.json("doctor");
  const check = (name) => checks.find((found) => found.name === name);
  expect(check("codex")).toMatchObject({
    status: "ok",
    detail: expect.stringMatching(/version 0\.1\.2-alpha\.3 \(tested: \d/),
  });
  expect(check("pi")).toMatchObject({ status: "warning", detail: expect.stringContaining("SyntaxError: too new") });
});
