// What a model hears of a call that ran.
import { ORPCError } from "@orpc/server";
import { CapabilityError } from "orpc-agent";
import { toTools } from "orpc-agent/tools";
import { expect, test } from "vitest";
import { z } from "zod";
import { alice, capability, manager, PNG } from "./support/office.mjs";
import { runtimeOf } from "./support/tool.js";

const write = { sideEffect: "write" };

async function call(procedure, options = {}) {
  const faults = [];
  const runtime = runtimeOf({ procedure }, { onError: (error) => void faults.push(error) });
  const [tool] = await toTools(runtime, { ...alice, ...options });
  return { ...(await tool.execute({})), faults };
}
const giving = (output, options = {}) =>
  call(
    capability(write).handler(() => output),
    options,
  );

const fail = () => {
  throw new Error("hunter2");
};

class Receipt {
  #total = 5;
  get total() {
    return this.#total;
  }
}

test.each([
  ["fails its schema", capability(write).output(z.number()), () => "five"],
  ["makes redact.output throw", capability({ ...write, redact: { output: fail } }), () => 5],
  ["is a stream that was not declared", capability(write), () => (async function* () {})()],
  ["is a Response", capability(write), () => Response.json({ total: 5 })],
  ["has only getters", capability(write), () => ({ receipt: new Receipt() })],
  ["has only methods", capability(write), () => ({ total: () => 5 })],
  ["is a WeakMap", capability(write), () => new WeakMap()],
  [
    "has a getter that throws",
    capability(write),
    () => Object.defineProperty({}, "a", { enumerable: true, get: fail }),
  ],
])("of a write whose output %s, the model hears that it ran and must not be repeated", async (_, base, handler) => {
  const { error, faults } = await call(base.handler(handler));
  const message = "The call ran, but its result cannot be shown. Do not repeat it.";
  expect(error).toEqual({ code: "INTERNAL_ERROR", message, retryable: false });
  expect(faults).toHaveLength(1);
});

test("of a write that fails after its handler, the model hears that it may have taken effect", async () => {
  const failingAfter = capability(write).use(async ({ next }) => (await next()) && fail());
  const { error, faults } = await call(failingAfter.handler(async () => 5));
  expect([error.message, faults.length]).toEqual([expect.stringMatching(/^The call ran.*Do not repeat it/), 1]);
  const failingBefore = capability(write).use(fail);
  expect((await call(failingBefore.handler(() => 5))).error.message).toBe("The operation failed.");
});

const conflict = () => new ORPCError("CONFLICT", { message: "The order has changed." });

test.each([
  ["a 4xx error", conflict, "EXECUTION_FAILED"],
  ["a refusal of access", () => new ORPCError("FORBIDDEN"), "FORBIDDEN"],
  ["a retryable error", () => new CapabilityError({ code: "RATE_LIMITED", retryable: true }), "RATE_LIMITED"],
  ["a hidden error", () => new CapabilityError({ code: "STORE_UNAVAILABLE", retryable: true }), "INTERNAL_ERROR"],
])("%s that follows a write's handler warns that the call ran", async (_, make, code) => {
  const failingAfter = (meta) =>
    capability(meta)
      .use(async ({ next }) => (await next()) && Promise.reject(make()))
      .handler(() => 5);
  const { error } = await call(failingAfter(write));
  expect(error).toMatchObject({ code, retryable: false, message: expect.stringMatching(/^The call ran.*Do not rep/) });
  expect((await call(failingAfter({}))).error.message).not.toMatch(/The call ran/);
});

test("a write's stream that refuses has run only if it gave a chunk", async () => {
  const refusingAfter = (chunks) =>
    capability({ ...write, stream: { maxChunks: 5 } }).handler(async function* () {
      yield* chunks;
      throw conflict();
    });
  expect((await call(refusingAfter([]))).error.message).toBe("The order has changed.");
  expect((await call(refusingAfter([1]))).error).toMatchObject({
    message: expect.stringMatching(/^The call ran.*The order has changed\.$/),
    details: { code: "CONFLICT", outcome: "unknown" },
  });
});

test("a vast error message is cut", async () => {
  const message = "x".repeat(5e6);
  const { error } = await call(capability().handler(() => Promise.reject(new ORPCError("BAD_REQUEST", { message }))));
  expect(error.message).toBe(`${"x".repeat(10_000)}…`);
});

test("iterators give their items, and what is truly empty stays empty", async () => {
  const output = {
    values: new Map([["a", 1]]).values(),
    generated: (function* () {
      yield new Date(0);
    })(),
    boxed: Object(5),
    empty: [{}, Object.create(null), new (class {})(), { unset: undefined }],
  };
  expect((await giving(output)).data).toEqual({
    values: [1],
    generated: ["1970-01-01T00:00:00.000Z"],
    boxed: 5,
    empty: [{}, {}, {}, {}],
  });
});

const masked = (Base, content) =>
  new (class extends Base {
    toJSON() {
      return "***";
    }
  })(content);
const MASKED = () => [
  masked(Array, "secret"),
  masked(Set, ["secret"]),
  masked(Map, [["key", "secret"]]),
  masked(Uint8Array, [1]),
  masked(Date, 0),
  masked(URL, "https://user:secret@example.com/"),
];

test("a toJSON is heeded whatever its class extends, and may give the object itself", async () => {
  expect((await giving(MASKED())).data).toEqual(Array(6).fill("***"));
  const whole = {
    id: 1,
    toJSON() {
      return this;
    },
  };
  expect((await giving(whole)).data).toEqual({ id: 1 });
});

test.each([
  ["subclasses with a toJSON", MASKED, { status: "ok", data: Array(6).fill("***") }],
  ["a long list that is reached many times", () => Array(1e5).fill(Array(1e5).fill(0)), { status: "error" }],
  ["a vast sparse array", () => new Array(2 ** 31), { status: "error" }],
  ["an iterator", () => [1].values(), { status: "error" }],
  ["an instance with fields", () => Object.assign(new Receipt(), { id: 1 }), { status: "ok", data: { id: 1 } }],
])(
  "an outcome that is asked for late shows no more of %s than the call did, and is never empty",
  async (_, make, late) => {
    const runtime = runtimeOf(
      { pay: capability({ ...write, approval: { required: true } }).handler(make) },
      { onError() {} },
    );
    const [pay, resume] = await toTools(runtime, { ...alice, approvals: { resumeTool: true } });
    const { approvalId } = await pay.execute({});
    await runtime.approvals.decide(approvalId, { status: "approved", approver: manager });
    await resume.execute({ approvalId });
    const { status, data } = await resume.execute({ approvalId });
    expect({ status, data }).toEqual(late);
  },
);

function tangle(count) {
  const nodes = Array.from({ length: count }, (_, id) => ({ id }));
  for (const node of nodes) node.peers = nodes;
  for (const node of nodes) node.others = [...nodes];
  return nodes[0];
}

test.each([
  ["objects that refer to each other", () => tangle(14)],
  ["one object shared at every level", () => Array.from({ length: 60 }).reduce((inner) => [inner, inner], [])],
  ["60 MB of text", () => "x".repeat(60e6)],
  ["60 MB of bytes", () => Buffer.alloc(60e6)],
  ["a 60 MB file", () => new Blob([Buffer.alloc(60e6)])],
  ["a vast sparse array", () => new Array(2 ** 31)],
  ["a deep chain", () => Array.from({ length: 100_000 }).reduce((next) => ({ next }), {})],
  [
    "an endless iterator",
    function* () {
      for (;;) yield 1;
    },
  ],
])("an output of %s is too large, and the model hears that the call ran", async (_, make) => {
  expect((await giving(make())).error).toEqual({
    code: "RESULT_TOO_LARGE",
    message: "The call ran, but its result is too large to show. Do not repeat it.",
    retryable: false,
  });
});

test.each([["é\n😀"], [[1.5e300, null, true]], [{ a: { b: [] } }]])(
  "maxResultBytes is exact for %j",
  async (output) => {
    const size = Buffer.byteLength(JSON.stringify(output));
    expect((await giving(output, { maxResultBytes: size })).data).toEqual(output);
    expect((await giving(output, { maxResultBytes: size - 1 })).error.code).toBe("RESULT_TOO_LARGE");
  },
);

test("files are counted apart, and an image is known by its bytes", async () => {
  const file = { type: "image/png", base64: PNG.toString("base64") };
  const { data } = await giving([new File([PNG], "a.png"), PNG], { maxResultBytes: 100 });
  expect(data).toEqual([{ name: "a.png", ...file }, file]);
});
