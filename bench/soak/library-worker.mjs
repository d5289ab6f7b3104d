// One process of the library's soak. It says what has been acknowledged on descriptor 3, before it goes on.
import { readdirSync, writeSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { os } from "@orpc/server";
import { allow, createAgentRuntime, createCapabilityRegistry, definePolicy, unwrap } from "orpc-agent";
import { createConsole } from "orpc-agent/console";
import { createMCPServer } from "orpc-agent/mcp";
import { createSqliteStore } from "orpc-agent/sqlite";
import { toTools } from "orpc-agent/tools";
import { z } from "zod";
import { heapMB } from "../measure.mjs";

const [path, pauseMs, budget] = process.argv.slice(2);
const say = (...words) => writeSync(3, `${words.join(" ")}\n`);

const capability = (meta) =>
  os
    .meta({
      agent: {
        description: "Soak.",
        expose: { direct: true, aiSdk: true, mcp: true },
        sideEffect: "write",
        risk: "low",
        ...meta,
      },
    })
    .input(z.object({ text: z.string(), at: z.date().optional() }));
const ran = ({ context: { agent } }) => say("ran", agent.capabilityId, agent.executionId, agent.approval?.id ?? "");

const store = await createSqliteStore({ path });
const runtime = createAgentRuntime({
  registry: createCapabilityRegistry({
    echo: capability({ limits: [{ per: "actor", max: 1e6, windowMs: 2000 }] }).handler(ran),
    refund: capability({ approval: { required: true, expiresInMs: 86_400_000 } }).handler(ran),
    spend: capability({ limits: [{ per: "all", max: Number(budget), windowMs: 86_400_000 }] }).handler(ran),
    stall: capability({ timeoutMs: 200 }).handler(() => new Promise(() => {})),
    spell: capability({ stream: { maxChunks: 1e6 } }).handler(async function* ({ input }) {
      yield* input.text;
    }),
  }),
  policies: [definePolicy("later", async () => allow(), { phases: ["discovery", "invocation"] })],
  approvals: { coordinator: store.approvals },
  audit: { sinks: [store.audit], strict: true },
  limits: store.limits,
  onError: (error) => say("fault", error.message, error.cause?.message),
});

const manager = { id: "manager", kind: "user" };
const someone = () => ({ actor: { id: `customer_${Math.floor(Math.random() * 1e6)}`, kind: "user" }, context: {} });
const someInput = () => ({ text: `${Math.random()}`.repeat(1 + Math.random() * 100) });
const mcp = createMCPServer(runtime, { createContext: someone });
const site = createConsole(runtime, { store, authenticate: () => manager, authorize: () => true });
const shutdown = new AbortController();

function expect(what, actual, ...allowed) {
  if (!allowed.includes(actual)) throw new Error(`${what} gave ${actual}`);
}
const post = (url, body) =>
  new Request(url, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify(body),
  });

const JOBS = [
  async function approval() {
    const { id } = (await runtime.invoke("refund", someInput(), someone())).approval;
    say("asked", id);
    const decided = await site(post("http://localhost/api/approvals/decide", { json: { id, status: "approved" } }));
    expect("a decision", decided.status, 200);
    say("decided", id);
    const results = await Promise.all([1, 2].map(() => runtime.resume(id, { context: {} })));
    expect("two resumes", `${results.map(({ error }) => error?.code ?? "ran").sort()}`, "APPROVAL_CONSUMED,ran");
  },
  async function tool() {
    const [echo] = await toTools(runtime, { ...someone(), signal: shutdown.signal });
    const result = await echo.execute({ ...someInput(), at: "2026-03-01" }, { signal: new AbortController().signal });
    expect("a tool", result.status, "ok");
  },
  async function overMcp() {
    const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "echo", arguments: someInput() } };
    const text = await (await mcp.fetch(post("http://localhost/mcp", call))).text();
    expect("MCP", text.includes('"status":"ok"') || text, true);
  },
  async function spend() {
    expect("a budget", (await runtime.invoke("spend", someInput(), someone())).error?.code, undefined, "RATE_LIMITED");
  },
  async function stall() {
    const { code } = (await runtime.invoke("stall", someInput(), someone())).error;
    // A store that is busy for the whole short timeout stops the call sooner.
    expect("a stalled call", code, "TIMEOUT", "AUDIT_UNAVAILABLE");
  },
  async function stream() {
    for await (const event of runtime.stream("spell", someInput(), someone())) {
      if (event.status !== "chunk") unwrap(event);
      else if (Math.random() < 0.02) break;
    }
  },
  async function browse() {
    for (const page of ["approvals", "approvals?view=history", "events"]) {
      expect(page, (await site(new Request(`http://localhost/api/${page}`))).status, 200);
    }
  },
];

setInterval(() => say("sample", heapMB(), process.memoryUsage.rss() / 2 ** 20, readdirSync("/dev/fd").length), 2000);
// The soak's end of this pipe closes however it ends.
process.stdin.on("end", () => process.exit()).resume();

async function lane() {
  for (;;) {
    await JOBS[Math.floor(Math.random() * JOBS.length)]();
    await setTimeout(Math.random() * 2 * Number(pauseMs));
  }
}
await Promise.all(Array.from({ length: 4 }, lane));
