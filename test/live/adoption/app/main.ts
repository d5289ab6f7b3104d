import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { generateText } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { unwrap } from "orpc-agent";
import { toAISDKTools } from "orpc-agent/ai-sdk";
import { createConsole } from "orpc-agent/console";
import { createMCPServer } from "orpc-agent/mcp";
import { createPostgresStore } from "orpc-agent/postgres";
import pg from "pg";
import { createRuntime } from "./agent.js";
import { Session } from "./router.js";

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
const store = await createPostgresStore({ query: (sql, params) => pool.query(sql, params) });
const runtime = createRuntime(store);
const signedIn = (id: string) => ({ actor: { id, kind: "user" } as const, context: { session: new Session(id) } });

const mcp = createMCPServer(runtime, {
  createContext: ({ token }) => (token ? signedIn(token) : undefined),
  approvals: { resumeTool: true },
});
const site = createConsole(runtime, {
  store,
  basePath: "/console",
  authenticate: (request) => signedIn(request.headers.get("cookie") ?? "").actor,
  authorize: (actor) => actor.id === "manager",
});
const server = createServer((request, response) => (request.url === "/mcp" ? mcp : site).listener(request, response));
await once(server.listen(0, "127.0.0.1"), "listening");
const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

const createdAt = "2026-03-01T10:00:00.000Z";
const usage = {
  inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 1, text: 1, reasoning: 0 },
};
const input = JSON.stringify({ name: " Roadmap ", createdAt });
const model = new MockLanguageModelV4({
  doGenerate: {
    content: [{ type: "tool-call", toolCallId: "1", toolName: "projects_tasks_create", input }],
    finishReason: { unified: "tool-calls", raw: undefined },
    usage,
    warnings: [],
  },
});
const tools = await toAISDKTools(runtime, signedIn("member"));
assert.equal(Object.keys(tools).length, 20);
const { toolResults } = await generateText({ model, tools, prompt: "Add a task." });
assert.deepEqual(toolResults[0]?.output, { status: "ok", data: { id: "member_0", name: "Roadmap", createdAt } });

const task = unwrap(await runtime.invoke("projects.tasks.get", { id: "member_0" }, signedIn("member")));
assert.equal(task.createdAt.toISOString(), createdAt);

const client = new Client({ name: "tracker", version: "1" });
const requestInit = { headers: { authorization: "Bearer admin" } };
await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", origin), { requestInit }));
assert.equal((await client.listTools()).tools.length, 28);
type Answer = { data?: unknown; approvalId?: string; error?: { code: string; details: unknown } };
const call = async (name: string, args?: Record<string, unknown>) =>
  (await client.callTool({ name, arguments: args })).structuredContent as Answer;

assert.deepEqual((await call("people_list")).data, [{ id: "member_0", name: "Roadmap", createdAt }]);
assert.deepEqual((await call("people_list", { since: "2026-04-01" })).data, []);
assert.deepEqual((await call("people_get", { id: "x" })).error?.details, { code: "NOT_FOUND", data: { id: "x" } });
assert.equal((await call("people_rename", { id: "member_0", name: " " })).error?.code, "INPUT_INVALID");
assert.equal((await call("billing_remind", { at: createdAt })).data, createdAt);
const payment = { cents: "500", due: createdAt, remindAt: createdAt };
assert.deepEqual((await call("billing_schedule", payment)).data, { cents: "500", due: createdAt });
const refused = await call("billing_schedule", { ...payment, cents: 100_001 });
assert.deepEqual(refused.error?.details, { code: "OVER_LIMIT", data: { most: "100000" } });

const { approvalId } = await call("projects_tasks_remove", { id: "member_0" });
const decided = await fetch(`${origin}/console/api/approvals/decide`, {
  method: "POST",
  headers: { cookie: "manager", "content-type": "application/json" },
  body: JSON.stringify({ json: { id: approvalId, status: "approved" } }),
});
assert.equal(decided.status, 200);
assert.equal((await call("approvals_resume", { approvalId })).data, true);
assert.equal((await call("approvals_resume", { approvalId })).data, true);
assert.equal((await store.queryAudit({ approvalId, type: "capability.started" })).events.length, 1);

await client.close();
server.close();
await runtime.flush();
await store.close();
await pool.end();
console.log("governed");
