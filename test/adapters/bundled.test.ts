import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { root } from "../support/docs.js";

test("a bundled MCP server starts with no package beside it, and takes its hosts in any case", async () => {
  const folder = mkdtempSync(join(tmpdir(), "orpc-agent-bundled-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const contents = `import { createAgentRuntime, createCapabilityRegistry } from "orpc-agent";
    import { createMCPServer } from "orpc-agent/mcp";
    const runtime = createAgentRuntime({ registry: createCapabilityRegistry({}) });
    const mcp = createMCPServer(runtime, { createContext() {}, allowedHosts: ["Shop.Example"] });
    console.log((await mcp.fetch(new Request("https://shop.example/"))).status);`;
  const outfile = join(folder, "server.mjs");
  await build({ stdin: { contents, resolveDir: root }, outfile, bundle: true, platform: "node", format: "esm" });
  expect(execFileSync(process.execPath, [outfile], { encoding: "utf8" })).toBe("401\n");
});
