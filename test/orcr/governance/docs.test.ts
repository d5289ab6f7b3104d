import { execFile } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { codeBlocks, root } from "../../support/docs.js";
import { createHome, eventually } from "../support/home.js";

const PAGE = "docs/orcr/governance.md";

test("the opening example runs", async () => {
  const { cwd, env } = await createHome();
  const { stdout } = await promisify(execFile)("sh", ["-ec", codeBlocks(PAGE, "sh")[0]], { cwd, env });
  expect(stdout).toMatch(/fix +tool.shell +approved +owner +touch done/);
  expect(existsSync(join(cwd, "done"))).toBe(true);
});

test("the example rules decide as the table says", async () => {
  const home = await createHome({ config: JSON.parse(codeBlocks(PAGE, "json")[0]) });
  writeFileSync(join(home.base, "bin/npm"), "#!/bin/sh\n", { mode: 0o755 });
  writeFileSync(join(home.cwd, ".env"), "");
  const rows = [
    ...readFileSync(join(root, PAGE), "utf8").matchAll(
      /^\| `(.+)` +\| (allowed|sandboxed|asked|refused) +\| (\w+) +\|$/gm,
    ),
  ];
  expect(rows.length).toBeGreaterThan(5);
  for (const [column, mode] of ["ask", "bypass"].entries()) {
    await home.run(mode, undefined, "--permissions", mode);
    for (const [, command, ...outcomes] of rows) {
      const before = (await home.call("audit.ls", { pattern: mode })).entries.length;
      await home.call("agent.send", { target: mode, prompt: `@run ${command}` });
      const { outcome, where, approval_id } = await eventually(async () => {
        const entry = (await home.call("audit.ls", { pattern: mode })).entries[before];
        expect(entry).toBeDefined();
        return entry;
      });
      const shown = mode === "ask" && where === "sandbox" ? "sandboxed" : outcome;
      expect(shown, `${command} under ${mode}`).toBe(outcomes[column]);
      if (approval_id) await home.call("approval.deny", { id: approval_id });
      await home.answer(mode);
    }
  }
});

test("the example of a project is valid, with no warning", async () => {
  const home = await createHome({ config: JSON.parse(codeBlocks(PAGE, "json")[1]) });
  expect((await home.json("config", "check")).warnings).toEqual([]);
});
