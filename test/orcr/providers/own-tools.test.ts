// An agent's `orcr mcp` answers a client's opening from what an earlier one saved, and must not differ by that.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { tell } from "../support/governance.js";
import { createHome, ORCR } from "../support/home.js";

const ON_DEMAND = fileURLToPath(new URL("../../../dist/orcr/apps/mcp/on-demand.js", import.meta.url));

test.each(["legacy", "auto"])("a saved opening (%s) needs no server, and leads on to real calls", async (mode) => {
  const home = await createHome();
  const saved = join(home.base, "bin");
  async function connect(...args: string[]) {
    const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
    const errors = [];
    client.onerror = (error) => errors.push(error);
    await client.connect(new StdioClientTransport({ command: process.execPath, args, env: home.env, cwd: home.cwd }));
    onTestFinished(() => client.close());
    return { client, errors, opening: [client.getInstructions(), (await client.listTools()).tools] };
  }
  const { opening } = await connect(ORCR, "mcp");
  expect((await connect(ON_DEMAND, saved)).opening).toEqual(opening);

  // The real one would start orcr's server, to learn its methods.
  await home.json("server", "stop");
  const second = await connect(ON_DEMAND, saved);
  expect([second.opening, await home.isRunning()]).toEqual([opening, false]);
  const { structuredContent } = await second.client.callTool({ name: "agent_ls", arguments: {} });
  expect(structuredContent).toMatchObject({ data: { agents: [] } });
  expect(second.errors).toEqual([]);

  expect((await connect(ON_DEMAND, join(saved, "missing"))).opening).toEqual(opening);
});

test("a new server forgets the tools that the last one had", async () => {
  const home = await createHome();
  const listed = async (name: string) => {
    await home.run(name);
    return JSON.parse(await tell(home, name, "@mcp orcr agent_ls {}")).data.agents.length;
  };
  expect(await listed("first")).toBe(1);
  const cache = join(home.root, "mcp-cache");
  const files = readdirSync(cache).map((name) => join(cache, name));
  expect(readFileSync(files[0], "utf8")).toContain("orcr runs other coding agents");
  for (const file of files) writeFileSync(file, "stale\n");
  await home.json("server", "stop");
  expect(await listed("second")).toBe(2);
});
