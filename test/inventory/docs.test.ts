import { expect, test } from "vitest";
import { codeBlocks, runExample } from "../support/docs.js";
import { command, project } from "./support.js";

/** Runs a page's shell block, stopping at the first command that fails. */
const runShell = (app, page) =>
  app.exec("bash", ["-ec", `orpc-agent() { '${process.execPath}' '${command}' "$@"; }\n${codeBlocks(page, "sh")[0]}`]);

test("the drift gate's page runs, and prints what it says", async () => {
  const page = "docs/drift-gate.md";
  const [source] = codeBlocks(page);
  await runExample(source);
  const app = project({ "agent.ts": source });
  expect(await runShell(app, page)).toMatchObject({ code: 0, stdout: expect.stringContaining("No drift") });
  app.write("agent.ts", source.replace("required: true", "required: false").replace("500", "200"));
  expect(await app.run("check", "agent.ts")).toMatchObject({ code: 1, stdout: codeBlocks(page, "text")[0] });
});

test("the stores' page runs, and its commands work on the store that it makes", async () => {
  const page = "docs/stores.md";
  const [source] = codeBlocks(page);
  const app = project();
  expect(await runExample(source.replace('"data/', `"${app.cwd}/data/`))).toBe("capability.completed\ntrue\n");
  const { code, stdout } = await runShell(app, page);
  expect([code, stdout]).toEqual([0, "The audit trail is whole: 3 rows from 1 writer.\n".repeat(2)]);
});
