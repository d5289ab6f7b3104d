// A console over a real runtime and store. A visitor says who they are in the cookie `user`.
import { once } from "node:events";
import { createServer } from "node:http";
import { ORPCError, os } from "@orpc/server";
import { agentProcedure, createAgentRuntime, createCapabilityRegistry } from "orpc-agent";
import { createConsole } from "orpc-agent/console";
import { createSqliteStore } from "orpc-agent/sqlite";
import { onTestFinished } from "vitest";
import { z } from "zod";

/** `ann@north` is ann, in the tenant north. */
export function user(name) {
  const [id, tenant] = name.split("@");
  return { id, ...(tenant && { tenant }), kind: "user", attributes: { token: "private-attribute" } };
}

const capability = (agent, handler = () => "done") =>
  agentProcedure(os)
    .meta({
      agent: { description: "Does a thing.", expose: { direct: true }, sideEffect: "write", risk: "high", ...agent },
    })
    .input(z.any())
    .handler(handler);

const approval = { required: true };
export const registry = createCapabilityRegistry({
  read: capability({ sideEffect: "read", risk: "low", expose: { direct: true, mcp: true } }),
  broken: capability({}, () => Promise.reject(new Error("postgres://secret"))),
  gated: capability({ approval, limits: [{ per: "actor", max: 1000, windowMs: 3_600_000 }] }),
  declined: capability({ approval }, () =>
    Promise.reject(new ORPCError("CARD_DECLINED", { message: "Declined.", status: 402 })),
  ),
  dual: capability({ approval: { required: true, minApprovers: 2 } }),
  pay: capability({ approval, redact: { approvalInput: ({ card, ...rest }) => ({ ...rest, card: card.slice(-4) }) } }),
});

export function authenticate(request) {
  const id = /user=([\w@]+)/.exec(request.headers.get("cookie") ?? "")?.[1];
  return id && user(id);
}

export async function openSite({
  path = ":memory:",
  openStore = () => createSqliteStore({ path }),
  runtime: runtimeOptions = {},
  ...options
} = {}) {
  const store = await openStore();
  onTestFinished(() => store.close());
  const clock = { aheadMs: 0 };
  const runtime = createAgentRuntime({
    registry,
    audit: store.audit,
    now: () => new Date(Date.now() + clock.aheadMs),
    ...runtimeOptions,
    approvals: { coordinator: store.approvals, ...runtimeOptions.approvals },
  });
  onTestFinished(() => runtime.flush());
  const errors = [];
  const handler = createConsole(runtime, {
    store,
    basePath: "/console",
    authenticate,
    authorize: () => true,
    onError: (error) => errors.push(error),
    ...options,
  });

  async function call(id, input, by = "agent", more = {}) {
    const result = await runtime.invoke(id, input, { actor: user(by), context: {}, ...more });
    await runtime.flush();
    return result;
  }
  const ask = async (input = {}, by = "agent", id = "gated") => (await call(id, input, by)).approval.id;
  const send = (path, { as = "manager", headers = {}, ...init } = {}) =>
    handler(new Request(`http://localhost/console${path}`, { ...init, headers: { cookie: `user=${as}`, ...headers } }));
  /** Calls a procedure, such as `approvals/list`, over oRPC's protocol. Text is sent as the whole body. */
  const post = (procedure, input = {}, { headers = {}, ...init } = {}) =>
    send(`/api/${procedure}`, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body: typeof input === "string" ? input : JSON.stringify({ json: input }),
      ...init,
    });
  const get = async (procedure, input = {}, as = "manager") =>
    (await (await post(procedure, input, { as })).json()).json;
  const decide = (id, vote = { status: "approved" }, init = {}) =>
    post("approvals/decide", typeof vote === "string" ? vote : { id, ...vote }, init);
  const resume = (id) => runtime.resume(id, { context: {} }).finally(() => runtime.flush());
  const statusOf = async (id) => (await runtime.approvals.get(id)).status;
  return { store, runtime, handler, clock, errors, call, ask, send, post, get, decide, resume, statusOf };
}

/** Writes `count` completed calls to the trail. `fieldsOf(index)` overrides an event's fields. */
export function fill(store, count, fieldsOf) {
  const write = (_, index) =>
    store.audit({
      type: "capability.completed",
      timestamp: new Date(),
      surface: "direct",
      actor: { id: "agent", kind: "user" },
      executionId: `${index}`,
      capabilityId: "read",
      data: { durationMs: 1, attempts: 1 },
      ...fieldsOf(index),
    });
  return Promise.all(Array.from({ length: count }, write));
}

/** Serves a Node listener on loopback until the test ends. */
export async function listen(listener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
