// Each server runs in a process of its own, and the official version 2 client times it.
import { strict as assert } from "node:assert";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { nextInput } from "../hand-written.mjs";
import { measure, reportRatio } from "../measure.mjs";

const SERVER = fileURLToPath(new URL("../mcp-server.mjs", import.meta.url));

async function start(kind, over, options) {
  const client = new Client({ name: "bench", version: "1.0.0" }, options);
  const args = [SERVER, kind, over];
  let child;
  if (over === "stdio") await client.connect(new StdioClientTransport({ command: process.execPath, args }));
  else {
    child = spawn(process.execPath, args, { stdio: ["pipe", "pipe", "inherit"] });
    const port = Number(String(await once(child.stdout, "data")));
    await client.connect(new StreamableHTTPClientTransport(new URL(`http://127.0.0.1:${port}/mcp`)));
  }
  return {
    async call() {
      const input = nextInput();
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

const modern = { versionNegotiation: { mode: "auto" } };
const CASES = [
  { name: "stdio", over: "stdio", baselines: ["by-hand"], methods: ["call", "list"] },
  { name: "HTTP", over: "http", baselines: ["by-hand", "by-hand-json"], methods: ["call", "list"] },
  { name: "HTTP, revision 2026-07-28", over: "http", baselines: ["by-hand"], methods: ["call"], options: modern },
];

for (const { name, over, baselines, methods, options } of CASES) {
  const kinds = ["governed", ...baselines];
  const servers = await Promise.all(kinds.map((kind) => start(kind, over, options)));
  for (const method of methods) {
    const contenders = Object.fromEntries(kinds.map((kind, index) => [kind, servers[index][method]]));
    // A server takes some thousands of calls to reach its steady speed.
    await measure(contenders, { rounds: method === "call" ? 40 : 5, roundMs: 100 });
    const ms = await measure(contenders, { rounds: 21, roundMs: 40 });
    const fastest = Math.min(...baselines.map((kind) => ms[kind]));
    reportRatio(`tools/${method} over ${name}, to the SDK's plain Server`, ms.governed, fastest, { atMost: 1.1 });
  }
  await Promise.all(servers.map(({ stop }) => stop()));
}
