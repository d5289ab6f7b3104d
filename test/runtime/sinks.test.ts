// Sinks that are slow, stalled or down.
import { ORPCError } from "@orpc/server";
import { expect, onTestFinished, test, vi } from "vitest";
import { deferred, gated, never, outcome, setUp } from "../support/runtime.js";

test("a sink that stalls is owed no more than its bound, is reported, and later hears of the gap", async () => {
  const gate = deferred();
  const taken = [];
  const sink = (event) => taken.push(event) && gate.promise;
  const t = setUp({ audit: { sinks: [sink], maxPendingEvents: 30 } });
  for (let n = 0; n < 100; n++) expect(outcome(await t.invoke(n))).toBe("completed");
  expect(taken).toHaveLength(30);
  gate.resolve();
  await t.runtime.flush();
  expect(taken.slice(30)).toMatchObject([{ type: "audit.gap", data: { events: 270 } }]);
  expect(t.reported.map(({ message }) => message)).toEqual([
    "An audit sink has stalled",
    "An audit sink failed on capability.requested",
    "An audit sink failed on 269 more events",
  ]);
});

test("a loop of calls that never yields loses nothing to a sink that is only slow", async () => {
  let stored = 0;
  const sink = () => new Promise(setImmediate).then(() => stored++);
  const t = setUp({ audit: { sinks: [sink], maxPendingEvents: 30 } });
  for (let n = 0; n < 100; n++) await t.invoke(n);
  await t.runtime.flush();
  expect([stored, t.reported]).toEqual([300, []]);
});

test("in strict mode a call whose row is dropped does not run", async () => {
  const t = setUp({ audit: { sinks: [never], strict: true, maxPendingEvents: 1 } });
  expect([outcome(await t.invoke()), t.runs]).toEqual(["AUDIT_UNAVAILABLE", []]);
});

test("a durable sink that goes silent holds one write for a while, and fails none", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const t = setUp({ audit: Object.assign(() => never(), { durable: true }), defaults: { timeoutMs: 100 } });
  const first = t.invoke(1);
  await vi.advanceTimersByTimeAsync(4900);
  expect(t.runs).toEqual([]);
  await vi.advanceTimersByTimeAsync(100);
  expect([outcome(await first), outcome(await t.invoke(2))]).toEqual(["completed", "completed"]);
  expect(t.reported).toHaveLength(1);
});

test("in strict mode a decision waits for every sink, and stands if one fails", async () => {
  const write = deferred();
  const sink = vi.fn(({ type }) => type === "capability.approved" && write.promise);
  const t = setUp({ meta: gated, audit: { sinks: [sink], strict: true } });
  const decided = vi.fn();
  const deciding = t.approve((await t.request(1)).id).then(decided);
  await vi.waitUntil(() => sink.mock.calls.length === 3);
  await new Promise(setImmediate);
  expect(decided).not.toHaveBeenCalled();
  write.reject(new Error("down"));
  await deciding;
  expect(decided.mock.calls[0][0].status).toBe("approved");
});

test.each([
  [new ORPCError("CONFLICT"), "CONFLICT"],
  [new ORPCError("UNAUTHORIZED"), "UNAUTHORIZED"],
  [new ORPCError("secret_1234"), undefined],
  [new Error("secret"), undefined],
])("a failure's row has the oRPC code only if the caller was told it: %s", async (error, orpcCode) => {
  const t = setUp({ handler: () => Promise.reject(error) });
  expect((await t.invoke()).error.details?.code).toBe(orpcCode);
  expect(t.audit.ofType("capability.failed")[0].data.orpcCode).toBe(orpcCode);
});

test("a tool call's id and a label are in each event of the call", async () => {
  const t = setUp();
  await t.invoke(1, { toolCallId: "call_1", label: "x".repeat(1000) });
  expect(t.audit.events().map(({ data }) => [data.toolCallId, data.label.length])).toEqual(
    Array(3).fill(["call_1", 200]),
  );
});
