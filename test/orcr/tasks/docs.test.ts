import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { codeBlocks } from "../../support/docs.js";
import { homeWithRepository } from "../support/repository.js";

test.each([
  ["worktrees", ["fix.txt"]],
  ["tasks", ["api.js", "schema.sql"]],
])("the example in %s lands its work", async (page, files) => {
  const { cwd, env, git } = await homeWithRepository();
  await promisify(execFile)("sh", ["-e", "-c", codeBlocks(`docs/orcr/${page}.md`, "sh").join("\n")], { cwd, env });
  expect(git("ls-files").split("\n")).toEqual([".gitignore", ...files, "shared.txt"]);
});

test("the documented project is valid", async () => {
  const home = await homeWithRepository(JSON.parse(codeBlocks("docs/orcr/worktrees.md", "json")[0]));
  expect((await home.json("config", "check")).warnings).toEqual([]);
});

test("the overnight guide's commands end in a report", async () => {
  const page = "docs/orcr/overnight.md";
  const { cwd, env } = await homeWithRepository(JSON.parse(codeBlocks(page, "json")[0]));
  const { stdout } = await promisify(execFile)("sh", ["-e", "-c", codeBlocks(page, "sh").join("\n")], { cwd, env });
  expect(stdout).toMatch(/0 failed, 0 not done\.\n\nChanged nothing\n( {2}(schema|api|chores\/lint)\n){3}/);
});
