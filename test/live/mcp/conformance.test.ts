import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { conformanceServer } from "../../adapters/support/conformance.js";
import { listen } from "../../adapters/support/mcp.js";
import { root } from "../../support/docs.js";
import { node22 } from "../support/node22.mjs";

const SUITE = join(root, "test/live/node_modules/@modelcontextprotocol/conformance/dist/index.js");
// A download, on a new machine, so it is kept out of any test's time.
const node = node22();

test.each([
  "server-initialize",
  "ping",
  "tools-list",
  "tools-call-simple-text",
  "tools-call-error",
  "tools-call-with-progress",
  "dns-rebinding-protection",
])("the conformance scenario %s passes", async (scenario) => {
  const url = await listen(conformanceServer().listener);
  const cwd = mkdtempSync(join(tmpdir(), "conformance-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const args = [SUITE, "server", "--url", url.href, "--scenario", scenario];
  const { stdout, code } = await promisify(execFile)(node, args, { cwd }).catch((error) => error);
  expect(stdout).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed/);
  expect(code).toBeUndefined();
});
