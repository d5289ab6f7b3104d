// An agent's `orcr mcp` answers a client's opening from a recording, and must not differ from the real one by that.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { createHome, ORCR } from "../support/home.js";

const ON_DEMAND = fileURLToPath(new URL("../../../dist/orcr/apps/mcp/on-demand.js", import.meta.url));
const clientInfo = { name: "test", version: "1" };
const _meta = {
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientInfo": clientInfo,
  "io.modelcontextprotocol/clientCapabilities": { elicitation: { form: {} } },
};
const discover = ["server/discover", { _meta }];
const handshake = (protocolVersion: string) => [
  ["initialize", { protocolVersion, capabilities: { roots: {} }, clientInfo }],
  ["notifications/initialized"],
  ["tools/list"],
];

test.each([
  { client: "Codex", opening: [discover, ["tools/list", { _meta }]], envelope: { _meta } },
  { client: "Claude Code, falling back", opening: [discover, ...handshake("2025-11-25")] },
  { client: "an older one", opening: handshake("2025-03-26") },
  { client: "an unknown revision", opening: handshake("1999-01-01"), loads: true },
])("$client gets the real server's answers, once each", async ({ opening, envelope, loads = false }) => {
  const home = await createHome();
  async function converse(...args: string[]) {
    const child = spawn(process.execPath, args, { env: home.env, cwd: home.cwd });
    onTestFinished(() => void child.kill());
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    const answers = [];
    async function say([method, params]) {
      const id = method.startsWith("notifications/") ? undefined : answers.length;
      child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
      if (id !== undefined) answers.push(JSON.parse((await lines.next()).value));
    }
    for (const request of opening) await say(request);
    // The real one starts orcr's server, to learn its methods.
    const loaded = await home.isRunning();
    // JSON leaves a line separator as it is, and it must not end the message.
    await say(["tools/call", { name: "agent_ls", arguments: {}, note: "one\u2028two", ...envelope }]);
    child.stdin.end();
    expect(await Promise.all([lines.next(), once(child, "exit")])).toMatchObject([{ done: true }, [0, null]]);
    return { answers, loaded };
  }
  const { answers, loaded } = await converse(ON_DEMAND);
  expect(loaded).toBe(loads);
  expect(answers.at(-1).result.structuredContent).toMatchObject({ data: { agents: [] } });
  expect(answers).toEqual((await converse(ORCR, "mcp")).answers);
});
