import { EventEmitter, on } from "node:events";
import { eventIterator, ORPCError } from "@orpc/server";
import { CapabilityError, definePolicy, deny } from "orpc-agent";
import { expect, test } from "vitest";
import { z } from "zod";
import { gated, outcome, setUp } from "../support/runtime.js";

/** Streams the items of its input, and throws those that are errors. */
function streaming({ meta, ...options } = {}) {
  const producer = { made: 0, closed: false };
  async function* handler({ input }) {
    try {
      for (let index = 0; input === "endless" || index < input.length; index++) {
        producer.made++;
        if (input[index] instanceof Error) throw input[index];
        yield input === "endless" ? index : input[index];
      }
    } finally {
      producer.closed = true;
    }
  }
  const t = setUp({ meta: { sideEffect: "read", stream: { maxChunks: 1e9 }, ...meta }, handler, ...options });
  const open = (input, call) => t.runtime.stream("op", input, { ...t.caller, ...call });
  const read = async (input, call) => {
    const events = [];
    for await (const event of open(input, call)) events.push(event.status === "chunk" ? event.chunk : outcome(event));
    return events;
  };
  return { ...t, producer, open, read };
}

test("each chunk is validated and redacted, and audit has the count once", async () => {
  const t = streaming({
    output: eventIterator(z.object({ n: z.number() })),
    meta: { redact: { output: (chunk) => ({ ...chunk, redacted: true }) } },
  });
  expect(await t.read([{ n: 1, extra: 1 }, { n: 2 }])).toEqual([
    { n: 1, redacted: true },
    { n: 2, redacted: true },
    "completed",
  ]);
  expect(t.types()).toEqual(["requested", "started", "completed"]);
  expect(t.audit.events()[2].data.chunks).toBe(2);
  expect(await t.read([{ n: 1 }, { n: "bad" }, { n: 3 }])).toEqual([{ n: 1, redacted: true }, "OUTPUT_INVALID"]);
});

test("invoke and resume collect the chunks, and a plain value streams as one", async () => {
  expect((await streaming().invoke([1, 2])).output).toEqual([1, 2]);
  const t = streaming({ meta: gated });
  expect(await t.read([1])).toEqual(["approval-required"]);
  expect((await t.resume(await t.approved([1, 2]))).output).toEqual([1, 2]);
  expect(await streaming({ handler: () => "whole" }).read()).toEqual(["whole", "completed"]);
});

test("a stream passes the same gates", async () => {
  const t = streaming({ policies: [definePolicy("no", () => deny())] });
  expect([await t.read([1]), await t.read([1], { surface: "mcp" }), await t.read([1], { signal: "x" })]).toEqual([
    ["POLICY_DENIED"],
    ["CAPABILITY_NOT_FOUND"],
    ["INTERNAL_ERROR"],
  ]);
  expect(t.producer.made).toBe(0);
});

test("the producer keeps pace with the consumer, and stops when it stops", async () => {
  const t = streaming();
  for await (const { chunk } of t.open("endless")) {
    await new Promise(setImmediate);
    expect(t.producer.made).toBe(chunk + 1);
    if (chunk === 2) break;
  }
  expect([t.producer, t.types()]).toEqual([{ made: 3, closed: true }, ["requested", "started", "cancelled"]]);
});

test("a consumer that walks away is timed out, and the producer closed", async () => {
  const t = streaming({ meta: { timeoutMs: 200 } });
  const events = t.open("endless");
  await events.next();
  await expect.poll(() => t.producer).toEqual({ made: 1, closed: true });
  expect(outcome((await events.next()).value)).toBe("TIMEOUT");
});

test("a producer that never waits is still timed out or cancelled", async () => {
  const t = streaming();
  expect(outcome(await t.invoke("endless", { timeoutMs: 10 }))).toBe("TIMEOUT");
  expect((await t.read("endless", { signal: AbortSignal.timeout(10) })).at(-1)).toBe("CANCELLED");
});

test("a subscription that is waiting for its next event is released", async () => {
  const publisher = new EventEmitter();
  const t = streaming({ meta: { timeoutMs: 20 }, handler: () => on(publisher, "change") });
  expect(await t.read()).toEqual(["TIMEOUT"]);
  await expect.poll(() => publisher.listenerCount("change")).toBe(0);
});

test("too many chunks, an error part way, and an undeclared iterator each end it", async () => {
  const t = streaming({ meta: { stream: { maxChunks: 2 } } });
  expect([await t.read([1, 2]), await t.read("endless")]).toEqual([
    [1, 2, "completed"],
    [0, 1, "OUTPUT_INVALID"],
  ]);
  expect(await t.read([1, new ORPCError("FORBIDDEN")])).toEqual([1, "FORBIDDEN"]);
  expect(outcome(await streaming({ meta: { stream: undefined } }).invoke([1]))).toBe("OUTPUT_INVALID");
});

test("a stream is retried only until its first chunk is delivered", async () => {
  const transient = new CapabilityError({ code: "EXECUTION_FAILED", retryable: true });
  for (const [input, attempts] of [
    [[transient], 2],
    [[1, transient], 1],
  ]) {
    const t = streaming({ meta: { retry: { maxAttempts: 1, backoffMs: 0 } } });
    await t.read(input);
    expect(t.runs).toHaveLength(attempts);
  }
});
