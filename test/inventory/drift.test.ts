import { os } from "@orpc/server";
import fc from "fast-check";
import {
  allow,
  composePolicies,
  createAgentRuntime,
  createCapabilityRegistry,
  definePolicy,
  deny,
  shadow,
} from "orpc-agent";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { z as z3 } from "zod/v3";
import { compareSnapshots } from "../../dist/inventory/drift/compare.js";
import { takeSnapshot } from "../../dist/inventory/snapshot.js";
import { snapshotRule } from "../../dist/inventory/snapshot-rule.js";

const BASE = { description: "Refund.", expose: { mcp: true }, sideEffect: "write", risk: "high" };

function snapshotOf({ input, output, middleware = 0, runtime, more, ...meta }) {
  let builder = os.meta({ agent: { ...BASE, ...meta } });
  for (let n = 0; n < middleware; n++) builder = builder.use(({ next }) => next());
  if (input) builder = builder.input(input);
  if (output) builder = builder.output(output);
  const registry = createCapabilityRegistry({ refund: builder.handler(() => {}), ...more });
  const snapshot = JSON.parse(
    JSON.stringify(takeSnapshot(runtime === null ? registry : createAgentRuntime({ registry, ...runtime }))),
  );
  expect(snapshotRule(snapshot, "")).toEqual([]);
  return snapshot;
}

/** The gravest effect among the changes. */
const effectOf = (before, after) => compareSnapshots(snapshotOf(before), snapshotOf(after))[0]?.effect ?? "none";

const cap = definePolicy("cap", ({ input }) => (input > 100 ? deny() : allow()));
const raisedCap = definePolicy("cap", ({ input }) => (input > 10_000 ? deny() : allow()));
const other = definePolicy("other", () => allow());
const phased = (...phases) => ({ policies: [definePolicy("cap", cap.evaluate, { phases })] });
const limit = (change) => ({ limits: [{ per: "actor", max: 10, windowMs: 60_000, ...change }] });
const approval = (terms) => ({ approval: { required: true, ...terms } });
const added = (agent) => ({ more: { extra: os.meta({ agent }).handler(() => {}) } });
const inRuntime = (runtime) => ({ runtime });
const sink = () => {};
const tree = (name) => {
  const node = z.object({ name, children: z.lazy(() => z.array(node)) });
  return node;
};
const variant = (kind, amount = z.number()) => z.object({ kind: z.literal(kind), amount });
const variants = (...options) => z.discriminatedUnion("kind", options);
const ofInputs = (rows) => rows.map(([name, a, b]) => [`input: ${name}`, { input: a }, { input: b }]);

describe("widening one way and narrowing the other", () => {
  test.each([
    ["a new surface", {}, { expose: { mcp: true, aiSdk: true } }],
    ["a new capability", {}, added(BASE)],
    ["a procedure that becomes a capability", added(undefined), added(BASE)],
    ["a dropped approval", approval({ type: "manager", minApprovers: 2, expiresInMs: 86_400_000 }), {}],
    ["a dropped OAuth scope", { adapters: { mcp: { scopes: ["orders"] } } }, {}],
    ["a dropped confirmation", approval({ by: "requester", minApprovers: 1 }), approval()],
    ["a dropped approver", approval({ by: "requester", minApprovers: 1 }), approval({ by: "requester" })],
    ["a confirmation that was the only gate", { approval: { by: "requester" } }, {}],
    ["running once approved", {}, inRuntime({ approvals: { run: { context: () => ({}) } } })],
    ["a dropped runtime limit", inRuntime({ defaults: limit() }), {}],
    ["a tenant's limit given to each actor", limit({ per: "tenant" }), limit()],
    ["a shared limit given to each tenant", limit({ per: "all" }), limit({ per: "tenant" })],
    ["fewer approvers", approval({ minApprovers: 2 }), approval()],
    ["a longer approval", approval({ expiresInMs: 1000 }), approval()],
    ["a dropped policy", { policies: [cap, other] }, { policies: [other] }],
    [
      "a policy dropped from a composition",
      { policies: [composePolicies(cap, other)] },
      { policies: [composePolicies(other)] },
    ],
    ["one of two policies of one name dropped", { policies: [cap, raisedCap] }, { policies: [raisedCap] }],
    ["a policy made a shadow", { policies: [cap] }, { policies: [shadow(cap)] }],
    ["a dropped phase", phased("invocation", "execution"), phased("execution")],
    ["a dropped limit", limit(), {}],
    ["a higher limit", limit(), limit({ max: 11 })],
    ["a shorter window", limit(), limit({ windowMs: 1000 })],
    ["a shared limit given to each actor", limit({ per: "all" }), limit()],
    ["a dropped output redaction", { redact: { output: () => null } }, {}],
    ["a dropped input redaction", { redact: { approvalInput: () => null } }, {}],
    ["a dropped middleware", { middleware: 2 }, { middleware: 1 }],
    ["a lower risk", {}, { risk: "medium" }],
    ["a claim to be idempotent", {}, { idempotent: true }],
    ["retries", { idempotent: true }, { idempotent: true, retry: { maxAttempts: 1 } }],
    ["a longer stream", { stream: { maxChunks: 1 } }, { stream: { maxChunks: 2 } }],
    ...[
      ["readOnlyHint", false],
      ["destructiveHint", true],
    ].map(([hint, cautious]) => [
      `a milder ${hint}`,
      ...[cautious, !cautious].map((value) => ({ adapters: { mcp: { annotations: { [hint]: value } } } })),
    ]),
    ["a new output field", { output: z.object({}) }, { output: z.object({ card: z.string() }) }],
    ["a dropped output schema", { output: z.object({}) }, {}],
    ["a dropped runtime policy", inRuntime({ policies: [cap] }), {}],
    ["self-approval", {}, inRuntime({ approvals: { rejectSelfApproval: false } })],
    ["a dropped authorize", inRuntime({ approvals: { authorize: () => true } }), {}],
    ["an inline handler", {}, inRuntime({ approvals: { handler: () => undefined } })],
    ["a dropped sink", inRuntime({ audit: sink }), {}],
    ["audit no longer strict", inRuntime({ audit: { sinks: [sink], strict: true } }), inRuntime({ audit: sink })],
    ...["approvalExpiresInMs", "maxPendingApprovals", "maxInputBytes", "maxInputValues", "maxInputDepth"].map((key) => [
      `a higher ${key}`,
      inRuntime({ defaults: { [key]: 5 } }),
      {},
    ]),
    ...ofInputs([
      ["a dropped schema", z.object({ a: z.string() }), undefined],
      ["a higher maximum", z.number().max(5), z.number().max(6)],
      ["a bound made inclusive", z.number().positive(), z.number().nonnegative()],
      ["any number for an integer", z.int(), z.number()],
      ["a dropped length", z.string().max(5), z.string()],
      ["a lower length", z.string().min(5), z.string().min(1)],
      ["a dropped pattern", z.email(), z.string()],
      ["one of two patterns dropped", z.string().regex(/a/).regex(/b/).regex(/c/), z.string().regex(/a/).regex(/b/)],
      ["a new value", z.literal("a"), z.enum(["a", "b"])],
      ["any text for a list of values", z.enum(["a", "b"]), z.string()],
      ["null", z.string().max(5), z.string().max(5).nullable()],
      ["an optional field", z.object({ a: z.string() }), z.object({ a: z.string().optional() })],
      ["a default", z.object({ a: z.string() }), z.object({ a: z.string().default("x") })],
      ["a new field", z.object({}), z.object({ force: z.boolean().optional() })],
      ["a field named like a keyword", z.object({}), z.object({ description: z.string().optional() })],
      ["unknown fields ignored", z.strictObject({}), z.object({})],
      ["unknown fields kept", z.object({}), z.looseObject({})],
      ["looser items", z.array(z.number().max(1)), z.array(z.number())],
      ["looser members of a set", z.set(z.number().max(1)), z.set(z.number())],
      ["a looser tuple", z.tuple([z.string(), z.int()]), z.tuple([z.string(), z.number()])],
      ["a looser record", z.record(z.string(), z.int()), z.record(z.string(), z.number())],
      ["a new variant", variants(variant("a"), variant("b")), variants(variant("c"), variant("a"), variant("b"))],
      ["a looser variant", variants(variant("a", z.int()), variant("b")), variants(variant("b"), variant("a"))],
      ["a looser recursive schema", z.object({ root: tree(z.string().max(5)) }), z.object({ root: tree(z.string()) })],
    ]),
  ])("%s", (_, tight, loose) => {
    expect([effectOf(tight, loose), effectOf(loose, tight)]).toEqual(["widening", "narrowing"]);
  });
});

describe("doubt is widening both ways", () => {
  test.each([
    ["a policy's code", { policies: [cap] }, { policies: [raisedCap] }],
    ["a runtime policy's code", inRuntime({ policies: [cap] }), inRuntime({ policies: [raisedCap] })],
    ["a redaction's code", { redact: { output: () => null } }, { redact: { output: (all) => all } }],
    ["a cost's code", limit({ cost: (n) => n }), limit({ cost: (n) => n / 100 })],
    ["a limit's key", limit(), limit({ per: ({ input }) => input })],
    ["a higher limit over a longer window", limit(), limit({ max: 20, windowMs: 600_000 })],
    ["the type of approval", approval({ type: "cfo" }), approval({ type: "manager" })],
    ["the side effect", { sideEffect: "read" }, { sideEffect: "destructive" }],
    ["tags that a policy may read", { policies: [cap] }, { policies: [cap], tags: ["safe"] }],
    ["one surface for another", {}, { expose: { aiSdk: true } }],
    ...ofInputs([
      ["another type", z.string(), z.number()],
      ["a date for text", z.date(), z.iso.datetime()],
      ["another pattern", z.string().regex(/a/), z.string().regex(/b/)],
      ["another default", z.object({ a: z.int().default(1) }), z.object({ a: z.int().default(9) })],
      ["a required field", z.object({ confirm: z.boolean() }), z.object({})],
      ["a shifted range", z.number().min(0).max(5), z.number().min(1).max(6)],
      ["a schema that cannot be read", z.string(), z3.string()],
    ]),
  ])("%s", (_, one, two) => {
    expect([effectOf(one, two), effectOf(two, one)]).toEqual(["widening", "widening"]);
  });
});

describe("neutral both ways", () => {
  test.each([
    ["the description", {}, { description: "Refund an order." }],
    ["tags that no policy reads", {}, { tags: ["orders"] }],
    ["a timeout", {}, { timeoutMs: 5 }],
    ["the runtime's timeout", {}, inRuntime({ defaults: { timeoutMs: 5 } })],
    ["a tool name", {}, { adapters: { mcp: { toolName: "pay_back" } } }],
    ["a shadow policy", {}, { policies: [shadow(cap)] }],
    ["a shadow policy's code", { policies: [shadow(cap)] }, { policies: [shadow(raisedCap)] }],
    ["the order of policies", { policies: [cap, other] }, { policies: [other, cap] }],
    ["a capability on no surface", {}, added({ ...BASE, expose: {} })],
    ["a procedure that is left out", {}, added(undefined)],
    [
      "a field's description",
      { input: z.object({ a: z.string() }) },
      { input: z.object({ a: z.string().describe("A") }) },
    ],
  ])("%s", (_, one, two) => {
    expect([effectOf(one, two), effectOf(two, one)]).toEqual(["neutral", "neutral"]);
  });
});

test("a policy that moves up to the runtime narrows, and a runtime that goes out of sight widens", () => {
  expect(effectOf({ policies: [cap] }, inRuntime({ policies: [cap] }))).toBe("narrowing");
  expect(effectOf(inRuntime({ policies: [cap] }), { policies: [cap] })).toBe("widening");
  expect([effectOf({}, inRuntime(null)), effectOf(inRuntime(null), {})]).toEqual(["widening", "neutral"]);
});

test("what means the same gives the same snapshot", () => {
  const fields = (order) => ({ a: z.enum(order), id: z.string().default(() => crypto.randomUUID()), b: z.int() });
  const one = { tags: ["a", "b"], input: z.object(fields(["x", "y"])) };
  const two = {
    tags: ["b", "a"],
    expose: { aiSdk: false, mcp: true },
    approval: { required: false },
    input: z.object(Object.fromEntries(Object.entries(fields(["y", "x"])).reverse())),
  };
  expect(JSON.stringify(snapshotOf(two))).toBe(JSON.stringify(snapshotOf(one)));
});

const leaves = [
  [z.number(), z.int(), z.number().max(1), z.number().lt(1), z.number().gt(0), z.int().multipleOf(2), z.literal(1)],
  [z.string(), z.string().min(1), z.string().max(1), z.string().regex(/b/), z.enum(["a", "b"]), z.null(), z.any()],
].flat();
const SCALARS = [-1, 0, 0.5, 1, 2, 3, "", "a", "b", "bb", null, true];
const wrappers = [
  (inner) => inner,
  (inner) => inner.nullable(),
  (inner) => z.array(inner),
  (inner) => z.array(inner).min(1),
  (inner) => z.tuple([inner]),
  (inner, second) => z.tuple([inner], second),
  (inner) => z.record(z.string(), inner),
  (inner) => z.object({ a: inner }),
  (inner) => z.object({ a: inner.optional() }),
  (inner) => z.looseObject({ a: inner }),
  (inner, second) => z.strictObject({ a: inner, b: second.optional() }),
  (inner, second) => z.object({ a: inner }).catchall(second),
  (inner, second) => z.union([inner, second]),
  (inner, second) => z.xor([inner, second]),
  (inner, second) => z.intersection(inner, second),
];
const around = (values) => [...values, [], {}, ...values.flatMap((v) => [[v], [1, v], { a: v }, { a: 1, b: v }])];
const VALUES = around(around(SCALARS));

test("an input that now takes a value that it refused is never classed as less than widening", () => {
  const recipe = fc.tuple(...[wrappers, wrappers, leaves, leaves].map((choices) => fc.nat(choices.length - 1)));
  const build = ([outer, inner, a, b]) => wrappers[outer](wrappers[inner](leaves[a], leaves[b]), leaves[b]);
  let judgedSafe = 0;
  const property = fc.property(recipe, recipe, fc.nat(3), (one, donor, at) => {
    const [before, after] = [one, one.with(at, donor[at])].map(build);
    if (effectOf({ input: before }, { input: after }) === "widening") return;
    judgedSafe++;
    // A field that is stripped never reaches the handler, so what counts is the value that does.
    const reaching = VALUES.map((value) => after.safeParse(value)).filter(({ success }) => success);
    expect(reaching.map(({ data }) => data).filter((data) => !before.safeParse(data).success)).toEqual([]);
  });
  fc.assert(property, { seed: 6, numRuns: 1000 });
  expect(judgedSafe).toBeGreaterThan(200);
});
