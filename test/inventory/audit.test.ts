import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeEvents } from "../stores/support/app.mjs";
import { open } from "../stores/support/harness.js";
import { auditCommandSuite } from "./audit-suite.js";
import { command, project } from "./support.js";

auditCommandSuite(() => join(project().cwd, "agent.db"));

async function projectWithStore(files) {
  const app = project(files);
  await writeEvents(await open(join(app.cwd, "agent.db")), 2000);
  return app;
}

test("a module can give the store", async () => {
  const source =
    'export const store = await (await import("orpc-agent/sqlite")).createSqliteStore({ path: "agent.db" });';
  const app = await projectWithStore({ "store.ts": source });
  expect(await app.run("audit", "verify", "store.ts")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("2,000"),
  });
});

test("a time that could be misread, or an unknown type, is refused and leaves no file", async () => {
  const app = await projectWithStore();
  for (const [flag, value, advice] of [
    ["--from", "03/01/2026", "--from must be a date"],
    ["--to", "2026-02-30", "--to must be a date"],
    ["--to", "2026-03-01T09:30:00", "with its zone"],
    ["--type", "capability.deny", 'did you mean "capability.denied"'],
  ]) {
    const result = await app.run("audit", "export", "agent.db", flag, value, "--out", "out.jsonl");
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining(advice) });
  }
  expect(existsSync(join(app.cwd, "out.jsonl"))).toBe(false);
});

const line = `'${process.execPath}' '${command}' audit`;

test("an export ends quietly when its reader has seen enough", async () => {
  const { stdout, stderr } = await (await projectWithStore()).exec("sh", ["-c", `${line} export agent.db | head -1`]);
  expect([JSON.parse(stdout).seq, stderr]).toEqual([1, ""]);
});
