import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import fc from "fast-check";
import { ConfigurationError } from "orpc-agent";
import { expect, test } from "vitest";
import { caller, collect, eventAt, manager, runtimeOn, START, writeEvents } from "./app.mjs";
import { countRows, open } from "./harness.js";

const TYPES = ["capability.requested", "capability.denied", "capability.completed"];
const fields = {
  capabilityId: fc.constantFrom("a", "b", undefined),
  surface: fc.constantFrom("mcp", "direct"),
  executionId: fc.constantFrom("x", "y", "z"),
  correlationId: fc.constantFrom("c", undefined),
};
const second = fc.nat(20).map((n) => new Date(START + n * 1000));

const matches = (event, { type, actorId, tenant, from, to, ...rest }) =>
  (!type || [type].flat().includes(event.type)) &&
  (!actorId || event.actor.id === actorId) &&
  (!tenant || event.actor.tenant === tenant) &&
  !(event.timestamp < from || event.timestamp >= to) &&
  Object.entries(rest).every(([key, value]) => value === undefined || event[key] === value);

export function auditSuite(newTarget) {
  test("an event comes back as it was written, with its place in the chain", async () => {
    const store = await open(await newTarget());
    const written = [];
    const runtime = runtimeOn(store, { audit: { sinks: [store.audit, (event) => written.push(event)] } });
    const { approval } = await runtime.invoke("refund", 5, { ...caller, correlationId: "chat" });
    await runtime.approvals.decide(approval.id, { status: "approved", approver: manager });
    const { executionId } = await runtime.resume(approval.id, { context: {} });
    await runtime.describe("direct", caller);
    await runtime.flush();

    const stored = await collect(store.exportAudit());
    expect(stored.map(({ writer, seq, hash, cursor, ...event }) => event)).toEqual(written);
    expect(stored.map(({ seq }) => seq)).toEqual(written.map((_, index) => index + 1));
    const { events } = await store.queryAudit({ approvalId: approval.id, type: "capability.started" });
    expect(events.map((event) => event.executionId)).toEqual([executionId]);
  });

  test("an event with a NUL, a lone surrogate or a vast id is stored, with the rest of its group", async () => {
    const store = await open(await newTarget());
    const odd = [
      "a\0b",
      "\\u0000",
      "\udc00",
      "😀\u2028\x7f\x01",
      "x".repeat(100_000),
      "sha256:00",
      "",
      "007",
      "1e5",
      "null",
    ];
    const events = odd.flatMap((text, n) => [
      eventAt(2 * n, { actor: { id: text, kind: "user" }, correlationId: text, capabilityId: text, data: { text } }),
      eventAt(2 * n + 1, { actor: { id: "a", kind: "user", tenant: text } }),
    ]);
    await Promise.all(events.map(store.audit));
    expect(await collect(store.exportAudit())).toMatchObject(events);
    for (const text of odd) expect((await store.queryAudit({ correlationId: text })).events).toHaveLength(1);
    for (const tenant of odd) expect((await store.queryAudit({ tenant })).events).toHaveLength(1);
    expect(await store.verifyAudit()).toMatchObject({ ok: true, rows: events.length });
  });

  test("any filter, paged in either order, gives exactly the events that match", async () => {
    const target = await newTarget();
    const stores = [await open(target), await open(target)];
    const tenant = fc.constantFrom("north", "south", undefined);
    const actor = fc.record({ id: fc.constantFrom("p", "q"), kind: fc.constant("user"), tenant });
    const event = fc.record({ ...fields, type: fc.constantFrom(...TYPES), timestamp: second, actor });
    await Promise.all(fc.sample(event, { seed: 6, numRuns: 150 }).map((e, n) => stores[n % 2].audit(eventAt(n, e))));
    const all = await collect(stores[0].exportAudit());
    expect(all).toHaveLength(150);
    expect(all).toEqual(all.toSorted((a, b) => a.timestamp - b.timestamp || a.writer - b.writer || a.seq - b.seq));

    const type = fc.oneof(fc.constantFrom(...TYPES), fc.subarray(TYPES));
    const sometimes = (values) => fc.oneof(fc.constant(undefined), fc.constant(undefined), values);
    const filterFields = Object.entries({
      ...fields,
      type,
      tenant,
      actorId: fc.constant("p"),
      from: second,
      to: second,
    });
    const filter = fc.record(Object.fromEntries(filterFields.map(([key, values]) => [key, sometimes(values)])));
    const order = fc.constantFrom("oldest", "newest");
    const property = fc.asyncProperty(filter, order, fc.integer({ min: 3, max: 30 }), async (filter, order, limit) => {
      let page = await stores[0].queryAudit({ ...filter, order, limit });
      const found = [...page.events];
      while (page.next) {
        expect(page.events).toHaveLength(limit);
        page = await stores[0].queryAudit({ ...filter, order, limit, after: page.next });
        found.push(...page.events);
      }
      expect(order === "oldest" ? found : found.reverse()).toEqual(all.filter((event) => matches(event, filter)));
    });
    await fc.assert(property, { seed: 6, numRuns: 150 });
  });

  test.each([
    [{ actor: "p" }, 'did you mean "actorId"'],
    [{ type: "capability.complete" }, 'did you mean "capability.completed"'],
    [{ from: "2026-01-01" }, "from must be a valid Date"],
    [{ after: "1 OR 1=1" }, "a cursor from an earlier page"],
    [{ limit: 1001 }, "from 1 to 1000"],
  ])("the query %j is refused", async (query, message) => {
    const error = await (await open(await newTarget())).queryAudit(query).catch((error) => error);
    expect(error).toBeInstanceOf(ConfigurationError);
    expect(error.message).toContain(message);
  });

  test("a loop of calls that never yields is slowed, and loses no event", async () => {
    const target = await newTarget();
    const runtime = runtimeOn(await open(target, { maxQueuedEvents: 2000 }), { audit: { strict: false } });
    for (let n = 0; n < 3000; n++) await runtime.invoke(n % 2 ? "echo" : "unknown", n, caller);
    await runtime.flush();
    expect(await countRows(target, "audit")).toBe(1500 * 3 + 1500 * 2);
  });

  test("with no strict mode, a write waits for its row, and a read does not", async () => {
    const store = await open(await newTarget());
    const stored = new Set();
    const sink = Object.assign((event) => store.audit(event).then(() => stored.add(event.type)), store.audit);
    const seen = [];
    const onRun = () => seen.push(stored.has("capability.started"));
    const runtime = runtimeOn(store, { audit: { sinks: [sink], strict: false }, onRun });
    await runtime.invoke("look", 1, caller);
    await runtime.flush();
    stored.clear();
    await runtime.invoke("echo", 1, caller);
    expect(seen).toEqual([false, true]);
  });

  test("a process that exits at once leaves a row for each write and each decision", async () => {
    const target = await newTarget();
    const script = fileURLToPath(new URL("hardship.mjs", import.meta.url));
    await promisify(execFile)(process.execPath, [script, target, "exit"]);
    const store = await open(target);
    const count = async (type) => (await store.queryAudit({ type })).events.length;
    const types = ["started", "approved", "rejected", "approval_cancelled"];
    expect(await Promise.all(types.map((type) => count(`capability.${type}`)))).toEqual([50, 1, 1, 1]);
  });

  test("events that the queue drops leave a row with their number, which verification reports", async () => {
    const store = await open(await newTarget(), { maxQueuedEvents: 10 });
    await Promise.allSettled(Array.from({ length: 25 }, (_, n) => store.audit(eventAt(n))));
    const [from, to] = [10, 24].map((n) => eventAt(n).timestamp.toISOString());
    const { events } = await store.queryAudit({ type: "audit.gap" });
    expect(events).toMatchObject([{ seq: 11, data: { events: 15, from, to } }]);
    const problems = [{ kind: "gap", writer: 1, seq: 11, events: 15 }];
    expect(await store.verifyAudit()).toMatchObject({ ok: false, problems, gaps: 1, dropped: 15, rows: 11 });
    expect(await store.prune({ before: eventAt(29).timestamp })).toMatchObject({ auditRows: 11, problems: [] });
    expect((await store.verifyAudit()).ok).toBe(true);
  });

  test("execution ids start with the time, which keeps their index cheap to write", async () => {
    const before = Date.now();
    const { executionId } = await runtimeOn(await open(await newTarget())).invoke("echo", 1, caller);
    expect(executionId).toMatch(/^[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/);
    const time = Number.parseInt(executionId.replace("-", "").slice(0, 12), 16);
    expect([time >= before, time <= Date.now()]).toEqual([true, true]);
  });

  test("closing stores what is waiting, and later use is refused", async () => {
    const target = await newTarget();
    const store = await open(target);
    const written = writeEvents(store, 10);
    await store.close();
    await written;
    expect(await countRows(target, "audit")).toBe(10);
    await expect(store.audit(eventAt(11))).rejects.toThrow("closed");
    await expect(store.queryAudit()).rejects.toThrow("closed");
  });

  test("a read-only store reads, and neither creates nor writes", async () => {
    const target = await newTarget();
    await expect(open(target, { readOnly: true })).rejects.toThrow(/does not exist|holds no orpc-agent store/);
    await writeEvents(await open(target), 3);
    const reader = await open(target, { readOnly: true });
    expect(await reader.verifyAudit()).toMatchObject({ ok: true, rows: 3 });
    await expect(reader.audit(eventAt(4))).rejects.toThrow("read-only");
    await expect(reader.prune({ before: new Date() })).rejects.toThrow("read-only");
  });
}
