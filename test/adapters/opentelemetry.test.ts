import { inspect } from "node:util";
import { context, SpanStatusCode, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { ORPCError } from "@orpc/server";
import { allow, definePolicy, deny, requireApproval } from "orpc-agent";
import { createOpenTelemetryTracing } from "orpc-agent/opentelemetry";
import { beforeEach, expect, test } from "vitest";
import { z } from "zod";
import { manager, never, outcome, setUp } from "../support/runtime.js";

const exporter = new InMemorySpanExporter();
const provider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
trace.setGlobalTracerProvider(provider);
context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
const tracer = trace.getTracer("app");
beforeEach(() => exporter.reset());

const spans = () => exporter.getFinishedSpans();
const named = (name) => spans().filter((span) => span.name === name);
const parentOf = (span) => spans().find((other) => other.spanContext().spanId === span.parentSpanContext?.spanId);
const pathOf = (span) => (parentOf(span) ? `${pathOf(parentOf(span))} > ${span.name}` : span.name);
const inSpan = (name, work) => tracer.startActiveSpan(name, (span) => work().finally(() => span.end()));
const later = (name, value) =>
  new Promise((resolve) => setTimeout(resolve, 2)).then(() => inSpan(name, async () => value));

test("spans nest under the active one, and the application's own under them, across await", async () => {
  const t = setUp({
    tracing: createOpenTelemetryTracing(),
    policies: [
      definePolicy("first", () => later("lookup", allow())),
      definePolicy("second", () => later("lookup", requireApproval({ reason: "x" }))),
    ],
    approvals: { handler: () => later("ask", { status: "approved", approver: manager }) },
    handler: () => later("query", 1),
  });
  await Promise.all(["a", "b"].map((name) => inSpan(name, () => t.invoke(name))));
  const inner = [
    "",
    " > agent.policy_evaluation",
    " > agent.policy_evaluation > lookup",
    " > agent.policy_evaluation > lookup",
    " > agent.approval_request",
    " > agent.approval_request > ask",
    " > agent.procedure_execution",
    " > agent.procedure_execution > query",
  ];
  const expected = ["a", "b"].flatMap((name) => [
    name,
    ...inner.map((path) => `${name} > agent.capability_call${path}`),
  ]);
  expect(spans().map(pathOf).sort()).toEqual(expected.sort());
  expect(named("agent.capability_call")[0].instrumentationScope.name).toBe("orpc-agent");
});

test("a failed tool call has its id and error.type, and only its own span counts as a tool's", async () => {
  const handler = () => Promise.reject(new Error("down"));
  const meta = { adapters: { aiSdk: { toolName: "do_it" } } };
  await setUp({ tracing: createOpenTelemetryTracing(), meta, handler }).invoke(1, {
    surface: "aiSdk",
    toolCallId: "c1",
  });
  expect(spans().filter(({ attributes }) => "gen_ai.operation.name" in attributes)).toMatchObject([
    { attributes: { "gen_ai.tool.name": "do_it", "gen_ai.tool.call.id": "c1", "error.type": "EXECUTION_FAILED" } },
  ]);
});

test("attributes say what happened, and name the actor only when asked", async () => {
  const t = setUp({ tracing: createOpenTelemetryTracing(), meta: { approval: { required: true } } });
  const id = await t.approved();
  const { executionId } = await t.resume(id);
  expect(named("agent.capability_call").map(({ attributes }) => attributes["orpc_agent.outcome"])).toEqual([
    "approval-required",
    "completed",
  ]);
  expect(named("agent.capability_call")[1].attributes).toEqual({
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.type": "function",
    "gen_ai.tool.name": "op",
    "gen_ai.tool.description": "Does a thing.",
    "orpc_agent.capability_id": "op",
    "orpc_agent.surface": "direct",
    "orpc_agent.actor_kind": "user",
    "orpc_agent.side_effect": "write",
    "orpc_agent.risk": "low",
    "orpc_agent.execution_id": executionId,
    "orpc_agent.approval_id": id,
    "orpc_agent.outcome": "completed",
  });
  await setUp({ tracing: createOpenTelemetryTracing({ tracer, actorIdAttribute: true }) }).invoke();
  expect(named("agent.capability_call")[2]).toMatchObject({
    attributes: { "orpc_agent.actor_id": "requester" },
    instrumentationScope: { name: "app" },
  });
});

test("each attempt has a span, and a timed-out one is ended", async () => {
  const results = [() => Promise.reject(new Error("x")), never];
  const meta = { sideEffect: "read", timeoutMs: 300, retry: { maxAttempts: 1, backoffMs: 0, retryOn: () => true } };
  await setUp({ tracing: createOpenTelemetryTracing(), meta, handler: () => results.shift()() }).invoke();
  expect(
    named("agent.procedure_execution").map(({ attributes, status }) => [
      attributes["orpc_agent.attempt"],
      attributes["orpc_agent.error_code"],
      status.code,
    ]),
  ).toEqual([
    [1, "EXECUTION_FAILED", SpanStatusCode.ERROR],
    [2, "TIMEOUT", SpanStatusCode.ERROR],
  ]);
});

test("10. no span holds a payload", async () => {
  const policy = definePolicy(
    "quoting",
    ({ input }) =>
      ({ deny: deny("NO", input), ask: requireApproval({ reason: input }) })[input.split("-")[0]] ?? allow(),
  );
  const handler = ({ input }) =>
    input === "throw-SECRET" ? Promise.reject(new ORPCError("CONFLICT", { message: input })) : input;
  const t = setUp({ tracing: createOpenTelemetryTracing(), input: z.string(), policies: [policy], handler });
  for (const input of ["ok-SECRET", "deny-SECRET", "ask-SECRET", "throw-SECRET", { SECRET: 1 }]) await t.invoke(input);
  expect(named("agent.capability_call")).toHaveLength(5);
  expect(
    inspect(
      spans().map(({ name, attributes, events, status, links }) => ({ name, attributes, events, status, links })),
      { depth: null },
    ),
  ).not.toMatch(/SECRET|requester/);
});

test("a tracing adapter that throws fails no call, runs nothing twice, and is reported", async () => {
  const broken = () => JSON.parse("{");
  for (const startSpan of [
    broken,
    () => ({ setAttributes: broken, end: broken, run: broken }),
    () => ({ setAttributes() {}, end() {}, run: (work) => broken(work()) }),
  ]) {
    const t = setUp({ tracing: { startSpan } });
    expect([outcome(await t.invoke(1)), t.runs, t.reported[0].message]).toEqual([
      "completed",
      [1],
      "The tracing adapter failed",
    ]);
  }
});
