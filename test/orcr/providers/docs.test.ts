import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { builtIn } from "../../../dist/orcr/providers/list.js";
import { codeBlocks } from "../../support/docs.js";
import { createHome } from "../support/home.js";

const PAGE = "docs/orcr/providers.md";

test("the example with the mock runs", async () => {
  const { cwd, env } = await createHome();
  const { stdout } = await promisify(execFile)("sh", ["-e", "-c", codeBlocks(PAGE, "sh")[0]], { cwd, env });
  expect(stdout).toBe("All tests pass.\n");
});

test("the tables give each program's tested version and package", () => {
  const rows = readFileSync(PAGE, "utf8")
    .split("\n")
    .map((line) => line.split(/ *\| */).slice(1));
  const row = (start: string) => rows.find(([first]) => first?.startsWith(start));
  for (const { name, testedVersion, install } of builtIn.filter(({ name }) => name !== "mock")) {
    expect(row("Version")[row("Name for").indexOf(`\`${name}\``)]).toBe(testedVersion);
    expect(row(`\`${name}\``)[1]).toContain(`\`${install.split(" ").at(-1)}\``);
  }
});
