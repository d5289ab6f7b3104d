import { createHmac, randomBytes } from "node:crypto";
import { AgentMeshClient } from "@microsoft/agent-governance-sdk";
import { call, eventIterator } from "@orpc/server";
import { allow, createAgentRuntime, createCapabilityRegistry, definePolicy, deny, unwrap } from "orpc-agent";
import { z } from "zod";
import { heapMB, measure, report, reportAdded, reportRatio } from "../measure.mjs";
import { base, caller, input, manyProcedures, procedure, refund, varied } from "../workload.mjs";

const policies = [
  definePolicy("signed-in", ({ actor }) => (actor.kind === "user" ? allow() : deny())),
  definePolicy("risk", ({ capability }) => (capability.meta.risk === "critical" ? deny() : allow())),
  definePolicy("ceiling", ({ input }) => (input?.amount > 1000 ? deny("TOO_MUCH", "Too much.") : allow())),
];
let lastEvent;
const audit = (event) => {
  lastEvent = event;
};

const Row = z.object({ sku: z.string(), title: z.string(), quantity: z.number(), price: z.number() });
const row = (i) => ({
  sku: `SKU-${i}`,
  title: `Item number ${i} of a long order, in blue`,
  quantity: i % 9,
  price: i / 4,
});
const asReceived = (value) => JSON.parse(JSON.stringify(value));
const large = asReceived({ rows: Array.from({ length: 2050 }, (_, i) => row(i)) });
const longText = asReceived({ text: "A line of a long document.\n".repeat(7600) });
const taking = (schema) =>
  base
    .meta(refund["~orpc"].meta)
    .input(schema)
    .output(z.boolean())
    .handler(() => true);

const router = {
  refund,
  gated: procedure({ approval: { required: true } }),
  limited: procedure({ limits: [{ per: "actor", max: 1e12, windowMs: 1000 }] }),
  million: base
    .meta({ agent: { ...refund["~orpc"].meta.agent, stream: { maxChunks: 1e6 } } })
    .output(eventIterator(z.number()))
    .handler(async function* () {
      for (let number = 0; number < 1e6; number++) yield number;
    }),
  rows: taking(z.object({ rows: z.array(Row) })),
  text: taking(z.object({ text: z.string() })),
};
const runtime = createAgentRuntime({ registry: createCapabilityRegistry(router), policies, audit });
const visible = definePolicy("visible", ({ actor }) => (actor.kind === "user" ? allow() : deny()), {
  phases: ["discovery"],
});
const catalogue = createAgentRuntime({
  registry: createCapabilityRegistry(manyProcedures(300)),
  policies: [visible],
  audit,
});
const peer = AgentMeshClient.create("bench", { policyRules: [{ action: "refund", effect: "allow" }] });

const approver = { id: "manager", kind: "user" };
async function approveAndResume(value, who = caller) {
  const { approval } = await runtime.invoke("gated", value, who);
  await runtime.approvals.decide(approval.id, { status: "approved", approver });
  return unwrap(await runtime.resume(approval.id, { context: who.context }));
}
const bare = (target, value) => () => call(target, value, { context: caller.context });
const governed = (id, value) => async () => unwrap(await runtime.invoke(id, value, caller));
const bareRefund = (value, { context }) => call(refund, value, { context });
const invoking = (id) => varied(async (value, who) => unwrap(await runtime.invoke(id, value, who)));
const key = randomBytes(32);
/** What no governed call can do without: an HMAC of the input, and a signal for its timeout. */
function floor(target, value, text, { context }) {
  createHmac("sha256", key).update(text).digest("hex");
  return call(target, value, { context, signal: new AbortController().signal });
}
const denied = varied((value, who) => runtime.invoke("refund", { ...value, amount: value.amount + 1000 }, who));
if ((await denied()).error.code !== "POLICY_DENIED") throw new Error("Not denied");

/** Times steady work, as in a server: V8 optimises a path as long as an approval's only after thousands of calls. */
async function measureWarm(contenders) {
  for (const work of Object.values(contenders)) {
    const until = performance.now() + 1500;
    for (let calls = 0; calls < 10_000 && performance.now() < until; calls++) await work();
  }
  return measure(contenders);
}

const ms = await measureWarm({
  bare: varied(bareRefund),
  floor: varied((value, who) => floor(refund, value, JSON.stringify(value), who)),
  invoke: invoking("refund"),
  denied,
  limited: invoking("limited"),
  approval: varied(approveAndResume),
  describe: () => catalogue.describe("aiSdk", caller),
  bareRows: bare(router.rows, large),
  rows: governed("rows", large),
  floorText: () => floor(router.text, longText, longText.text, caller),
  text: governed("text", longText),
});
// The peer keeps its audit entries, which would slow the others' garbage collection, so it has a turn of its own,
// with those that it is compared to.
const versus = await measureWarm({
  bare: varied(bareRefund),
  invoke: invoking("refund"),
  peer: varied(async (value, who) => {
    if ((await peer.executeWithGovernance("refund", value)).decision !== "allow") throw new Error("Not allowed");
    return bareRefund(value, who);
  }),
});

reportAdded("invoke, three policies and an audit sink", ms.invoke, ms.bare);
reportAdded("the same call through @microsoft/agent-governance-sdk", versus.peer, versus.bare);
reportAdded("a bare call with only an HMAC of its input and a signal", ms.floor, ms.bare);
reportRatio("invoke, to that peer", versus.invoke, versus.peer, { atMost: 0.5 });
reportRatio("a denied call", ms.denied, ms.bare, { atMost: 3 });
reportRatio("invoke with a limit, to one without", ms.limited, ms.invoke, { atMost: 1.35 });
reportAdded("invoke with 200 KB of rows", ms.rows, ms.bareRows, { atMost: 20 });
reportAdded("invoke with one 200 KB string, to an HMAC, a signal and a call", ms.text, ms.floorText, { atMost: 2 });
reportRatio("request, decide and resume an approval, to one invoke", ms.approval, ms.invoke, { atMost: 4 });
reportRatio("describe, 300 capabilities and one discovery policy", ms.describe, ms.bare, { atMost: 10 });

const [small, big] = [manyProcedures(300), manyProcedures(3000)];
const building = await measure({
  small: () => createCapabilityRegistry(small),
  big: () => createCapabilityRegistry(big),
});
reportRatio("a registry of 3,000 against one of 300", building.big, building.small, { atMost: 13 });

/** The warm-up fills whatever is bounded, such as the places that forgotten approvals keep in a list. */
async function heapGrowth(count, work) {
  for (let i = 0; i < 20_000; i++) await work(i);
  const before = heapMB();
  for (let i = 0; i < count; i++) await work(i);
  return heapMB() - before;
}
const flat = { atMost: 1, unit: "MB" };
report("heap growth over 500,000 calls", await heapGrowth(500_000, invoking("refund")), flat);
const distinctApproval = (i) => approveAndResume({ ...input, orderId: `order_${i}` });
report("heap growth over 50,000 finished approvals", await heapGrowth(50_000, distinctApproval), flat);

async function growthWhile(work) {
  const before = heapMB();
  let most = before;
  await work(() => {
    most = Math.max(most, heapMB());
  });
  return most - before;
}
const streamGrowth = await growthWhile(async (sample) => {
  for await (const event of runtime.stream("million", undefined, caller)) {
    if (event.status !== "chunk") unwrap(event);
    else if (event.chunk % 100_000 === 99_999) sample();
  }
});
report("heap growth during a stream of 1,000,000 chunks", streamGrowth, flat);
const counterGrowth = await growthWhile(async (sample) => {
  for (let i = 0; i < 100_000; i++) {
    unwrap(await runtime.invoke("limited", input, { ...caller, actor: { id: `actor_${i}`, kind: "user" } }));
  }
  await new Promise((resolve) => setTimeout(resolve, 1300));
  sample();
});
report("heap growth after 100,000 counters' windows end", counterGrowth, flat);

// Last, because this turns on AsyncLocalStorage, which before Node 24 slows every promise in the process.
const forModel = await measureWarm({
  invoke: varied(async (value, { actor, context }) =>
    unwrap(await runtime.invoke("refund", value, { actor, context, surface: "aiSdk" })),
  ),
});
reportAdded("invoke, for a write that a model makes", forModel.invoke, ms.bare);
if (lastEvent.type !== "capability.completed") throw new Error("The sink saw no events");
