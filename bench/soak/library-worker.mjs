// One process of the library's soak. It says what has been acknowledged on descriptor 3, before it goes on.
import { readdirSync, writeSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { os } from "@orpc/server";
import { allow, createAgentRuntime, createCapabilityRegistry, definePolicy, requireApproval, unwrap } from "orpc-agent";
import { createConsole } from "orpc-agent/console";
import { createMCPServer } from "orpc-agent/mcp";
import { createWebhookNotifier } from "orpc-agent/notify";
import { createSqliteStore } from "orpc-agent/sqlite";
import { toTools } from "orpc-agent/tools";
import { z } from "zod";
import { heapMB } from "../measure.mjs";

const { path, pauseMs, budget, webhook } = JSON.parse(process.argv[2]);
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

const fault = ({ message, cause }) => say("fault", JSON.stringify(cause ? `${message}: ${cause.message}` : message));

const store = await createSqliteStore({ path }).catch((error) => {
  fault(error);
  process.exit(1);
});
const shared = { audit: { sinks: [store.audit], strict: true }, limits: store.limits, onError: fault };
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
  ...shared,
});

const told = ({ id, status, outcome }) => say("told", id, outcome?.status ?? status);
const brief = definePolicy("brief", ({ context }) =>
  context.isIgnored ? requireApproval({ reason: "Nobody will answer.", expiresInMs: 2000 }) : allow(),
);
/** Its requests are announced and run by whichever process gets to them. */
const automatic = createAgentRuntime({
  registry: createCapabilityRegistry({
    payout: capability({ approval: { required: true, expiresInMs: 86_400_000 } }).handler(async (call) => {
      ran(call);
      await setTimeout(Math.random() * 300);
      return call.input.text;
    }),
  }),
  policies: [brief],
  approvals: {
    coordinator: store.approvals,
    run: { context: () => ({}) },
    notify: [createWebhookNotifier(webhook)],
    onOutcome: told,
    onExpire: told,
    onDecision: (record) => setTimeout(Math.random() * 300, record).then(told),
  },
  ...shared,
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
async function ask(from, capabilityId, context = {}) {
  const { approval, error } = await from.invoke(capabilityId, someInput(), { ...someone(), context });
  if (error) throw error;
  say("asked", approval.id);
  return approval.id;
}
const post = (url, body) =>
  new Request(url, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify(body),
  });

const JOBS = [
  async function approval() {
    const id = await ask(runtime, "refund");
    const decided = await site(post("http://localhost/api/approvals/decide", { json: { id, status: "approved" } }));
    expect("a decision", decided.status, 200);
    say("decided", id);
    const results = await Promise.all([1, 2].map(() => runtime.resume(id, { context: {} })));
    expect("two resumes", `${results.map(({ error }) => error?.code ?? "ran").sort()}`, "APPROVAL_CONSUMED,ran");
  },
  async function payout() {
    const id = await ask(automatic, "payout");
    await automatic.approvals.decide(id, { status: Math.random() < 0.8 ? "approved" : "rejected", approver: manager });
    say("decided", id);
  },
  async function ignored() {
    await ask(automatic, "payout", { isIgnored: true });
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
    for (const [page, json] of [
      ["approvals/list", {}],
      ["approvals/list", { history: true }],
      ["trail/list", {}],
    ]) {
      expect(page, (await site(post(`http://localhost/api/${page}`, { json }))).status, 200);
    }
  },
];

setInterval(() => say("sample", heapMB(), process.memoryUsage.rss() / 2 ** 20, readdirSync("/dev/fd").length), 2000);
let isResting = false;
// A line asks it to begin nothing new. The soak's end of this pipe closes however it ends.
process.stdin
  .on("end", () => process.exit())
  .on("data", () => {
    isResting = true;
  });

async function lane() {
  while (!isResting) {
    await JOBS[Math.floor(Math.random() * JOBS.length)]().catch(fault);
    await setTimeout(Math.random() * 2 * Number(pauseMs));
  }
}
await Promise.all(Array.from({ length: 4 }, lane));
