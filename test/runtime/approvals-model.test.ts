import { os } from "@orpc/server";
import fc from "fast-check";
import { allow, createInMemoryApprovalCoordinator, definePolicy } from "orpc-agent";
import { expect, test } from "vitest";
import { outcome, setUp } from "../support/runtime.js";

const TTL = 1000;
const PEOPLE = ["first", "second", "third"].map((id) => ({ id, kind: "user" }));
const person = fc.constantFrom(...PEOPLE);
const target = fc.nat(5);

const step = fc.oneof(
  { weight: 3, arbitrary: fc.record({ act: fc.constant("invoke"), actor: person, input: fc.nat(1) }) },
  { weight: 6, arbitrary: fc.record({ act: fc.constant("approved"), target, actor: person }) },
  { weight: 6, arbitrary: fc.record({ act: fc.constant("resume"), target }) },
  fc.record({ act: fc.constant("rejected"), target, actor: person }),
  fc.record({ act: fc.constant("cancel"), target }),
  fc.record({ act: fc.constant("advance"), ms: fc.constantFrom(1, TTL / 2, TTL) }),
);
const minApprovers = fc.integer({ min: 1, max: 2 });

function world(votes, options = {}) {
  const executions = [];
  const handler = ({ input, context: { agent } }) =>
    executions.push({ id: agent.approval?.id, input, actor: agent.actor });
  const t = setUp({
    meta: { approval: { required: true, minApprovers: votes, expiresInMs: TTL } },
    handler,
    ...options,
  });
  const perform = ({ act, actor, input, ms }, id) => {
    if (act === "advance") return t.clock.advance(ms);
    if (act === "invoke") return t.invoke(input, { actor });
    if (act === "resume") return t.resume(id);
    const change =
      act === "cancel"
        ? t.runtime.approvals.cancel(id)
        : t.runtime.approvals.decide(id, { status: act, approver: actor });
    return change.catch((error) => ({ error }));
  };
  return { ...t, executions, perform };
}

/** What one step should do to a request, written without reference to the runtime. */
function predict(request, { act, actor }, votes) {
  const isOpen = ["pending", "approved"].includes(request.status);
  if (act === "cancel" && isOpen) request.status = "cancelled";
  if (act === "resume" && request.status === "approved") request.status = "consumed";
  if (request.status !== "pending" || !actor || actor === request.actor) return;
  if (act === "rejected") request.status = "rejected";
  else if (request.approvers.add(actor).size === votes) request.status = "approved";
}

test("one step at a time, the runtime agrees with a model of approvals", async () => {
  let ran = 0;
  const property = fc.asyncProperty(
    minApprovers,
    fc.array(step, { minLength: 20, maxLength: 50 }),
    async (votes, steps) => {
      const t = world(votes);
      const requests = [];
      const open = () => requests.filter(({ status }) => ["pending", "approved"].includes(status));
      for (const next of steps) {
        const request = requests.at(-1 - (next.target % requests.length));
        const result = await t.perform(next, request?.id);
        const now = t.clock.now().getTime();
        if (next.act === "invoke") {
          const same = open().find(({ actor, input }) => actor === next.actor && input === next.input);
          if (same) expect(result.approval.id).toBe(same.id);
          else
            requests.push({
              ...next,
              id: result.approval.id,
              status: "pending",
              approvers: new Set(),
              expiresAt: now + TTL,
            });
        } else if (next.act === "advance") {
          for (const due of open().filter(({ expiresAt }) => now >= expiresAt)) due.status = "expired";
        } else if (request) predict(request, next, votes);
        expect((await t.runtime.approvals.list()).map(({ id, status }) => [id, status])).toEqual(
          requests.map(({ id, status }) => [id, status]),
        );
      }
      const expected = requests
        .filter(({ status }) => status === "consumed")
        .map(({ id, input, actor }) => ({ id, input, actor }));
      const byId = (a, b) => a.id.localeCompare(b.id);
      expect(t.executions.sort(byId)).toEqual(expected.sort(byId));
      ran += expected.length;
    },
  );
  await fc.assert(property, { seed: 20270102, numRuns: 200 });
  expect(ran).toBeGreaterThan(50);
});

test("no interleaving of invoke, decide, cancel, expiry and resume runs an unapproved input, or runs one twice", async () => {
  const seen = new Set();
  const rounds = fc.array(fc.array(step, { minLength: 3, maxLength: 8 }), { minLength: 4, maxLength: 6 });
  const property = fc.asyncProperty(fc.scheduler(), minApprovers, rounds, async (scheduler, votes, batches) => {
    const turn = () => scheduler.schedule(Promise.resolve());
    const consumedAt = new Map();
    // Every store operation, policy and audit write may be overtaken, before it acts and before it answers.
    const delayed =
      (name, work) =>
      async (...call) => {
        await turn();
        const result = await work(...call);
        if (name === "consume" && result?.changed) consumedAt.set(call[0], call[1]);
        await turn();
        return result;
      };
    const real = createInMemoryApprovalCoordinator();
    const coordinator = Object.fromEntries(Object.entries(real).map(([name, work]) => [name, delayed(name, work)]));
    const t = world(votes, {
      approvals: { coordinator },
      policies: [definePolicy("slow", delayed("policy", allow))],
      audit: { sinks: [delayed("sink", () => {})], strict: true },
    });

    const requests = [];
    const accepted = [];
    async function play(next) {
      await turn();
      const id = requests.at(-1 - (next.target % requests.length))?.id;
      const result = await t.perform(next, id);
      if (result?.approval) requests.push({ ...next, ...result.approval, asked: next.input });
      else if (result && !result.error) accepted.push({ ...next, id });
      if (next.act === "resume") seen.add(outcome(result));
    }
    for (const batch of batches) await scheduler.waitFor(Promise.all(batch.map(play)));
    await scheduler.waitIdle();

    expect(new Set(t.executions.map(({ id }) => id)).size).toBe(t.executions.length);
    for (const { id, input, actor } of t.executions) {
      const request = requests.find((candidate) => candidate.id === id);
      const acts = (act) => accepted.filter((done) => done.id === id && done.act === act);
      const approvers = new Set(acts("approved").map((done) => done.actor.id));
      expect([input, actor]).toEqual([request.asked, request.actor]);
      expect([
        approvers.size,
        approvers.has(actor.id),
        acts("rejected"),
        acts("cancel"),
        acts("resume").length,
      ]).toEqual([votes, false, [], [], 1]);
      expect(consumedAt.get(id)).toBeLessThan(request.expiresAt.getTime());
    }
  });
  await fc.assert(property, { seed: 20270102, numRuns: 300 });
  expect([...seen].sort()).toEqual([
    "APPROVAL_CANCELLED",
    "APPROVAL_CONSUMED",
    "APPROVAL_EXPIRED",
    "APPROVAL_NOT_FOUND",
    "APPROVAL_PENDING",
    "APPROVAL_REJECTED",
    "completed",
  ]);
});

test("whatever is done at once to requests that run by themselves, each runs at most once, with all its votes", async () => {
  let ran = 0;
  const acts = ["invoke", "confirm", "confirm", "decline", "approve", "approve", "resume", "refused", "advance"];
  const batch = fc.array(fc.record({ act: fc.constantFrom(...acts), target }), { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(
    fc.nat(1),
    fc.array(batch, { minLength: 10, maxLength: 25 }),
    async (votes, batches) => {
      const told = [];
      const tell = ({ id }) => told.push(id);
      const t = world(votes, {
        base: os.use(({ context, next }) => (context.isRefused ? Promise.reject(new Error("No")) : next())),
        meta: { approval: { by: "requester", minApprovers: votes || undefined, expiresInMs: TTL } },
        approvals: { run: { context: () => ({}) }, onOutcome: tell, onExpire: tell },
      });
      const ids = [];
      const answer = (status, context) => (id) => t.runtime.confirm(id, { status, actor: PEOPLE[0], context });
      const perform = {
        invoke: async () => ids.push((await t.request(ids.length, { actor: PEOPLE[0] })).id),
        confirm: answer("approved", {}),
        refused: answer("approved", { isRefused: true }),
        decline: answer("rejected", {}),
        approve: (id) => t.approve(id).catch(() => {}),
        resume: (id) => t.resume(id, { orOutcome: true }),
        advance: () => t.clock.advance(TTL / 2),
      };
      for (const steps of batches)
        await Promise.all(steps.map(({ act, target }) => perform[act](ids.at(-1 - (target % 2)))));
      await t.runtime.flush();
      t.clock.advance("1m");
      await t.runtime.flush();
      await t.runtime.close();

      for (const record of await t.runtime.approvals.list()) {
        const isUsed = record.status === "consumed";
        expect(t.executions.filter(({ id }) => id === record.id)).toHaveLength(Number(isUsed));
        expect(record.outcome?.status).toBe(isUsed ? "completed" : undefined);
        expect(told.filter((id) => id === record.id)).toHaveLength(Number(isUsed || record.status === "expired"));
        if (isUsed) expect(record.decisions.map(({ status }) => status)).toEqual(Array(votes + 1).fill("approved"));
      }
      ran += t.executions.length;
    },
  );
  await fc.assert(property, { seed: 18, numRuns: 150 });
  expect(ran).toBeGreaterThan(50);
});
