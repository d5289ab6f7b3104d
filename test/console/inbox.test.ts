import { os } from "@orpc/server";
import {
  agentProcedure,
  allow,
  createCapabilityRegistry,
  definePolicy,
  deny,
  requireApproval,
  shadow,
} from "orpc-agent";
import { describe, expect, test } from "vitest";
import { openSite, user } from "./site.js";

describe("the inbox", () => {
  test("shows who asked, why, the risk, the expiry and only the redacted input", async () => {
    const { ask, get } = await openSite();
    const id = await ask({ amount: 5, card: "4242424242421234" }, "agent", "pay");
    const parts = ["get", "input", "activity"].map((part) => get(`approvals/${part}`, { id }));
    const answers = await Promise.all([get("approvals/list"), ...parts]);
    const [list, detail, input] = answers;
    expect(list.items).toMatchObject([{ id, risk: "high", actor: { id: "agent" }, preview: "amount: 5, card: 1234" }]);
    expect(detail.reasons).toHaveLength(1);
    expect(detail.expiresAt - detail.requestedAt).toBe(900_000);
    expect(input.value).toEqual({
      fields: [
        ["amount", 5],
        ["card", "1234"],
      ],
    });
    expect(JSON.stringify(answers)).not.toMatch(/4242|private-attribute/);
  });

  test("keeps apart the values that JSON would drop or disguise", async () => {
    const { ask, get } = await openSite();
    const values = [
      new Date(0),
      5n,
      "5",
      5,
      undefined,
      Number.NaN,
      null,
      new Set([1]),
      new Map([["k", 2]]),
      Buffer.from("hi"),
      new URL("http://localhost/a"),
    ];
    expect((await get("approvals/input", { id: await ask(values) })).value).toEqual([
      { type: "Date", value: "1970-01-01T00:00:00.000Z" },
      { type: "bigint", value: "5" },
      "5",
      5,
      { type: "undefined", value: null },
      { type: "NaN", value: null },
      null,
      { type: "Set", value: [1] },
      {
        type: "Map",
        value: [
          {
            fields: [
              ["key", "k"],
              ["value", 2],
            ],
          },
        ],
      },
      { type: "2 bytes, in hex", value: "6869" },
      { type: "URL", value: "http://localhost/a" },
    ]);
  });

  test("does not pass off an input that cannot be redacted as no input", async () => {
    const first = await openSite();
    const id = await first.ask({ secret: 1 });
    const agent = { description: "Other.", expose: {}, sideEffect: "none", risk: "low" };
    const registry = createCapabilityRegistry({
      other: agentProcedure(os)
        .meta({ agent })
        .handler(() => {}),
    });
    const second = await openSite({ runtime: { registry, approvals: { coordinator: first.store.approvals } } });
    expect(await second.get("approvals/input", { id })).toEqual({ mayBeWithheld: true });
    const { approval } = await first.call("gated", undefined);
    expect(await first.get("approvals/input", { id: approval.id })).toEqual({ mayBeWithheld: false });
  });

  test("keeps a huge input out of what is asked for each second", async () => {
    const { ask, get } = await openSite();
    const id = await ask({ content: "x".repeat(2_000_000) });
    expect(JSON.stringify([await get("approvals/list"), await get("approvals/get", { id })]).length).toBeLessThan(2000);
    expect((await get("approvals/input", { id })).value.fields[0][1]).toHaveLength(2_000_000);
  });

  test("moves a request to the history when it is decided or expires", async () => {
    const { ask, get, decide, clock } = await openSite();
    const [decided, waiting] = [await ask(1), await ask(2)];
    await decide(decided, { status: "rejected" });
    expect((await get("approvals/list")).items).toMatchObject([{ id: waiting }]);
    expect((await get("approvals/list", { history: true })).items).toMatchObject([{ id: decided, status: "rejected" }]);
    clock.aheadMs = 900_001;
    expect((await get("approvals/list")).items).toEqual([]);
    expect((await get("approvals/list", { history: true })).items.map(({ status }) => status)).toEqual([
      "expired",
      "rejected",
    ]);
  });
});

describe("deciding", () => {
  test("records the signed-in person and the comment, and the request can then run", async () => {
    const { ask, decide, runtime, get } = await openSite();
    const id = await ask();
    expect((await decide(id, { status: "approved", comment: "Checked ✓" })).status).toBe(200);
    expect((await runtime.approvals.get(id)).decisions).toMatchObject([
      { approver: user("manager"), comment: "Checked ✓" },
    ]);
    expect((await runtime.resume(id, { context: {} })).status).toBe("completed");
    await runtime.flush();
    const story = (await get("approvals/activity", { id })).map(({ type }) => type.replace("capability.", ""));
    expect(story).toEqual(["requested", "approval_requested", "approved", "requested", "started", "completed"]);
  });

  test("refuses the requester, and says so beforehand", async () => {
    const { ask, decide, get, statusOf } = await openSite();
    const id = await ask({}, "manager");
    expect((await get("approvals/get", { id })).obstacle).toBe("own-request");
    const response = await decide(id);
    expect([response.status, (await response.json()).json.data.code]).toEqual([403, "APPROVAL_SELF_APPROVAL"]);
    expect(await statusOf(id)).toBe("pending");
  });

  test("still answers to the runtime's own authorize", async () => {
    const { ask, decide, statusOf } = await openSite({ runtime: { approvals: { authorize: () => false } } });
    const id = await ask();
    expect([(await decide(id)).status, await statusOf(id)]).toEqual([403, "pending"]);
  });

  test("goes on to a request that the runtime's own authorize lets the viewer decide", async () => {
    const authorize = ({ input }) => input.amount < 100;
    const { ask, get, runtime, clock } = await openSite({ runtime: { approvals: { authorize } } });
    const ids = [];
    for (const amount of [1, 500, 2]) {
      clock.aheadMs += 1000;
      ids.push(await ask({ amount }));
    }
    expect(await get("approvals/next", { id: ids[0] })).toBe(ids[2]);
    const may = (id, name) => runtime.approvals.mayDecide(id, { id: name, kind: "user" });
    expect([await may(ids[0], "manager"), await may(ids[0], "agent"), await may("none", "manager")]).toEqual([
      true,
      false,
      false,
    ]);
    expect((await runtime.approvals.get(ids[0])).decisions).toEqual([]);
  });

  test("counts each person once", async () => {
    const { ask, decide, get, statusOf } = await openSite();
    const id = await ask({}, "agent", "dual");
    await decide(id);
    await decide(id);
    expect(await get("approvals/get", { id })).toMatchObject({ status: "pending", obstacle: "already-voted" });
    await decide(id, { status: "approved" }, { as: "director" });
    expect(await statusOf(id)).toBe("approved");
  });

  test("lets the first of two racing decisions stand", async () => {
    const { ask, decide } = await openSite();
    const id = await ask();
    const responses = await Promise.all([decide(id), decide(id, { status: "rejected" }, { as: "director" })]);
    expect(responses.map(({ status }) => status).sort()).toEqual([200, 409]);
  });

  test.each([
    ["{", 400],
    ["null", 400],
    [{ status: "consumed" }, 400],
    [{ status: "approved", approver: user("director") }, 400],
    [{ status: "approved", comment: 5 }, 400],
    [{ status: "approved", comment: "x".repeat(10_001) }, 400],
    [{ status: "approved", comment: "x".repeat(200_000) }, 413],
  ])("refuses bad body %#", async (body, status) => {
    const { ask, decide, statusOf } = await openSite();
    const id = await ask();
    expect([(await decide(id, body)).status, await statusOf(id)]).toEqual([status, "pending"]);
  });
});

test("the catalogue gives each capability's surfaces and gates, the runtime's policies included", async () => {
  const { get } = await openSite({ runtime: { policies: [definePolicy("everywhere", () => allow())] } });
  const byId = Object.fromEntries((await get("catalogue")).map((entry) => [entry.id, entry]));
  expect(byId.read).toMatchObject({
    surfaces: ["direct", "mcp"],
    gates: [{ kind: "policy", text: "everywhere (invocation)" }],
  });
  expect(byId.gated.gates.map(({ kind }) => kind)).toEqual(["policy", "approval", "limit"]);
  expect(byId.pay.gates.map(({ kind }) => kind)).toEqual(["policy", "approval", "redaction"]);
});

test("the catalogue marks what a policy may send for approval: by the policy's code, or once it has", async () => {
  const gatesOfRead = async ({ get }) => (await get("catalogue")).find(({ id }) => id === "read").gates;
  const plain = definePolicy("large", ({ input }) => (input > 5 ? requireApproval({ reason: "Large." }) : allow()));
  const withPolicy = (policy) => openSite({ runtime: { policies: [policy] } });
  expect(await gatesOfRead(await withPolicy(plain))).toContainEqual({
    kind: "approval",
    text: "may be asked for by large",
  });
  expect(await gatesOfRead(await withPolicy(shadow(plain)))).toHaveLength(1);

  const site = await withPolicy(definePolicy("indirect", (request) => plain.evaluate(request)));
  expect(await gatesOfRead(site)).toHaveLength(1);
  await site.call("read", 6);
  expect((await gatesOfRead(site)).map(({ kind }) => kind)).toEqual(["policy", "approval"]);
});

test("a search finds any word that the viewer could read, and nothing that was redacted", async () => {
  const { ask, get, decide } = await openSite();
  const far = await ask({ notes: ["x".repeat(500), { city: "Zürich" }] }, "ann");
  const paid = await ask({ card: "4242424242421234" }, "bob", "pay");
  const found = async (search, history) => (await get("approvals/list", { search, history })).items.map(({ id }) => id);
  expect([await found("ZÜRICH ann"), await found("zürich bob"), await found(paid)]).toEqual([[far], [], [paid]]);
  expect([await found("1234 pay"), await found("42424242"), await found("private-attribute")]).toEqual([
    [paid],
    [],
    [],
  ]);
  await decide(far, { status: "rejected", comment: "Too far" });
  expect(await found("far manager", true)).toEqual([far]);
});

describe("a request tells what became of its call", () => {
  async function approved(capability, options) {
    const site = await openSite(options);
    const id = await site.ask({}, "agent", capability);
    await site.decide(id);
    return { ...site, id, ending: async () => (await site.get("approvals/get", { id })).ending };
  }

  test("to someone who may not read the trail, too", async () => {
    const { id, resume, ending } = await approved("declined", { authorize: (_, action) => action !== "audit.view" });
    expect(await ending()).toBeUndefined();
    await resume(id);
    expect(await ending()).toEqual({ kind: "failed", cause: expect.stringContaining("CARD_DECLINED") });
  });

  test("when a policy refuses it, and when it runs after all", async () => {
    let isFrozen = false;
    const policies = [definePolicy("freeze", () => (isFrozen ? deny("YEAR_END") : allow()))];
    const { id, resume, ending } = await approved("gated", { runtime: { policies } });
    isFrozen = true;
    await resume(id);
    expect(await ending()).toEqual({ kind: "refused", cause: "by YEAR_END (freeze)" });
    isFrozen = false;
    await resume(id);
    expect(await ending()).toEqual({ kind: "completed" });
  });

  test("whoever else tried to resume it", async () => {
    const { id, resume, ending, runtime } = await approved("gated");
    await runtime.resume(id, { context: {}, expectedActor: user("stranger") });
    await runtime.flush();
    expect(await ending()).toBeUndefined();
    await Promise.all([resume(id), resume(id), resume(id)]);
    await resume(id);
    expect(await ending()).toEqual({ kind: "completed" });
  });
});

test("a request that only its requester can confirm is theirs alone to decide", async () => {
  const policies = [definePolicy("sure", () => requireApproval({ reason: "Sure?", by: "requester" }))];
  const { ask, get, decide } = await openSite({ runtime: { policies } });
  const id = await ask({}, "ann", "read");
  expect((await get("approvals/get", { id })).obstacle).toBe("requester-only");
  expect((await get("approvals/get", { id }, "ann")).obstacle).toBeUndefined();
  await decide(id, undefined, { as: "ann" });
  expect(await get("approvals/get", { id })).toMatchObject({ status: "approved", approvals: 0, isConfirmed: true });
});

test("the host words a request and an event, and one that it fails on is shown plainly", async () => {
  const wording = {
    request: ({ input }) => ({ preview: input.command, facts: { Folder: input.cwd, Target: undefined } }),
    event: ({ actor }) => (actor.id === "odd" ? Promise.reject(new Error("Who?")) : { actorName: "Builder" }),
  };
  const { ask, get, errors } = await openSite({ wording });
  await ask({ command: "make", cwd: "/srv" });
  await ask(null, "odd");
  expect((await get("approvals/list")).items).toMatchObject([
    { preview: "make", facts: [{ name: "Folder", text: "/srv" }] },
    { preview: "null", facts: [] },
  ]);
  const { items } = await get("trail/list", { type: "capability.requested" });
  expect(items.map(({ actor, actorName }) => actorName ?? actor.id)).toEqual(["odd", "Builder"]);
  expect(errors.map(({ message }) => message)).toEqual(["wording.request failed", "wording.event failed"]);
});

test("a row's preview shows a URL and a pattern", async () => {
  const { ask, get } = await openSite();
  await ask({ to: new URL("https://example.com/a"), match: /b/ });
  expect((await get("approvals/list")).items[0].preview).toBe("to: https://example.com/a, match: /b/");
});
