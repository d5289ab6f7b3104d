import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { tell, trail } from "../support/governance.js";
import { createHome, ORCR } from "../support/home.js";

const SKILL = readFileSync(new URL("../../../skill/orcr/SKILL.md", import.meta.url), "utf8");

test("an MCP client runs, awaits and reads agents, through a restart, and can decide nothing", async () => {
  const home = await createHome();
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [ORCR, "mcp"], env: home.env, cwd: home.cwd }),
  );
  onTestFinished(() => client.close());
  const use = async (name: string, input: object) =>
    (await client.callTool({ name, arguments: input })).structuredContent;

  const { tools } = await client.listTools();
  const names = tools.map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining([...new Set(SKILL.match(/\bagent_[a-z]+\b/g))]));
  expect(names.filter((name) => !name.startsWith("agent_") || name === "agent_attach")).toEqual([]);
  expect(tools.find(({ name }) => name === "agent_run").inputSchema.properties).not.toHaveProperty("trust");

  expect(await use("agent_ask", { name: "q", prompt: "hello" })).toMatchObject({
    data: { response: { text: "mock: hello" } },
  });
  expect(await use("agent_run", { name: "slow", prompt: "@hang" })).toMatchObject({
    data: { agent: { cwd: home.cwd } },
  });
  expect(await use("agent_wait", { targets: ["slow"], timeout: "50ms" })).toMatchObject({ data: { timed_out: true } });
  await use("agent_run", { name: "w", prompt: "@sleep 1000\n@say done" });
  const waiting = use("agent_wait", { targets: ["w"] });
  await home.killServer();
  expect(await waiting).toMatchObject({ data: { all_ok: true, targets: [{ response: { text: "done" } }] } });

  for (const input of [{ permissions: "bypass" }, { trust: true }]) {
    expect(await use("agent_run", { name: "x", ...input })).toMatchObject({
      error: { details: { code: "forbidden" } },
    });
  }
  expect((await use("agent_run", { name: "Bad Name" })).error.message).toContain("bad_name");
  expect((await use("agent_wait", {})).error.code).toBe("INPUT_INVALID");
  expect((await home.call("audit.ls", { outcome: "refused" })).entries).toMatchObject([{ via: "mcp" }, { via: "mcp" }]);
});

test("every agent has the tools, as itself, and its children get its environment and at most its mode", async () => {
  const home = await createHome({ env: { PROJECT: "apollo" } });
  await Promise.all([
    home.run("team/lead", undefined, "--permissions", "bypass"),
    home.run("team/reader", undefined, "--permissions", "read-only"),
  ]);
  const use = async (path: string, tool: string, input: object) =>
    JSON.parse(await tell(home, path, `@mcp orcr ${tool} ${JSON.stringify(input)}`));
  const asked = await use("team/lead", "agent_ask", {
    name: "helper",
    permissions: "bypass",
    prompt: "@run printenv PROJECT ORCR_PARENT_PATH",
  });
  expect(asked.data).toMatchObject({ path: "/team/helper", response: { text: "apollo\nteam/lead" } });
  expect((await use("team/reader", "agent_run", { name: "child" })).data.agent.permissions).toBe("read-only");
  const waited = await use("team/reader", "agent_wait", { targets: ["helper"] });
  expect(waited.data.all_ok).toBe(true);
  expect(JSON.stringify(waited)).not.toContain("apollo");
  expect((await use("team/reader", "agent_kill", { targets: ["lead"] })).status).toBe("error");
  expect(await trail(home)).toContain("team/reader agent.kill refused callers:not_descendant");
});

test("a child that is given no folder works in its parent's, wherever orcr mcp was started", async () => {
  const home = await createHome();
  await home.run("lead", undefined, "--permissions", "bypass");
  const token = (await tell(home, "lead", "@run printenv ORCR_TOKEN")).trim();
  const client = new Client({ name: "test", version: "1" });
  const env = { ...home.env, ORCR_TOKEN: token };
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [ORCR, "mcp"], env, cwd: home.base }),
  );
  onTestFinished(() => client.close());
  const { structuredContent } = await client.callTool({ name: "agent_run", arguments: { name: "child" } });
  expect(structuredContent.data.agent).toMatchObject({ parent_path: "lead", cwd: home.cwd });
});

test("skill install puts the skill where it is asked to, and keeps an edited one", async () => {
  const home = await createHome();
  const install = async (...args: string[]) => (await home.json("skill", "install", ...args)).installed;
  const path = join(home.cwd, "skills/orcr/SKILL.md");
  expect(await install("--dir", "skills")).toEqual([{ path, backup: null }]);
  expect(await install("--dir", "skills")).toEqual([{ path, backup: null }]);
  writeFileSync(path, "mine");
  const [{ backup }] = await install("--dir", "skills");
  expect([readFileSync(backup, "utf8"), readFileSync(path, "utf8")]).toEqual(["mine", SKILL]);
  await install("-a", "claude");
  expect(existsSync(join(home.base, ".claude/skills/orcr/SKILL.md"))).toBe(true);
  expect(await home.attempt("skill", "install", "-a", "nothing")).toMatchObject({ code: 1 });
});
