// Each server runs in a process of its own, and the official version 2 client times it.
import { strict as assert } from "node:assert";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { measure, reportRatio } from "../measure.mjs";
import { input } from "../workload.mjs";

const SERVER = fileURLToPath(new URL("../mcp-server.mjs", import.meta.url));

async function start(kind, over) {
  const client = new Client({ name: "bench", version: "1.0.0" });
  const args = [SERVER, kind, over.toLowerCase()];
  let child;
  if (over === "stdio") await client.connect(new StdioClientTransport({ command: process.execPath, args }));
  else {
    child = spawn(process.execPath, args, { stdio: ["pipe", "pipe", "inherit"] });
    const port = Number(String(await once(child.stdout, "data")));
    await client.connect(new StreamableHTTPClientTransport(new URL(`http://127.0.0.1:${port}/mcp`)));
  }
  return {
    async call() {
      const { structuredContent } = await client.request({
        method: "tools/call",
        params: { name: "tool7", arguments: input },
      });
      assert.equal((structuredContent.data ?? structuredContent).refunded, input.amount);
    },
    list: async () => assert.equal((await client.request({ method: "tools/list" })).tools.length, 300),
    stop: () => client.close().then(() => child?.stdin.end()),
  };
}

const GOALS = { stdio: { call: 1.25, list: 0.35 }, HTTP: { call: 0.4, list: 0.35 } };

for (const [over, goals] of Object.entries(GOALS)) {
  const [governed, byHand] = [await start("governed", over), await start("by-hand", over)];
  for (const [method, atMost] of Object.entries(goals)) {
    const contenders = { governed: governed[method], byHand: byHand[method] };
    // The servers need warming up too.
    await measure(contenders, { rounds: 5, roundMs: 100 });
    const ms = await measure(contenders, { rounds: 21, roundMs: 50 });
    reportRatio(`tools/${method} over ${over} with 300 tools, to the same tools by hand`, ms.governed, ms.byHand, {
      atMost,
    });
  }
  await Promise.all([governed.stop(), byHand.stop()]);
}
