import { os } from "@orpc/server";
import { agentProcedure, allow, createCapabilityRegistry, definePolicy } from "orpc-agent";
import { describe, expect, test } from "vitest";
import { openSite, user } from "./site.js";

describe("the inbox", () => {
  test("shows who asked, why, the risk, the expiry and only the redacted input", async () => {
    const { ask, get } = await openSite();
    const id = await ask({ amount: 5, card: "4242424242421234" }, "agent", "pay");
    const answers = await Promise.all(
      ["", `/${id}`, `/${id}/input`, `/${id}/events`].map((path) => get(`/approvals${path}`)),
    );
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
    expect((await get(`/approvals/${await ask(values)}/input`)).value).toEqual([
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
    expect(await second.get(`/approvals/${id}/input`)).toEqual({ mayBeWithheld: true });
    const { approval } = await first.call("gated", undefined);
    expect(await first.get(`/approvals/${approval.id}/input`)).toEqual({ mayBeWithheld: false });
  });

  test("keeps a huge input out of what is asked for each second", async () => {
    const { ask, get } = await openSite();
    const id = await ask({ content: "x".repeat(2_000_000) });
    expect(JSON.stringify([await get("/approvals"), await get(`/approvals/${id}`)]).length).toBeLessThan(2000);
    expect((await get(`/approvals/${id}/input`)).value.fields[0][1]).toHaveLength(2_000_000);
  });

  test("moves a request to the history when it is decided or expires", async () => {
    const { ask, get, decide, clock } = await openSite();
    const [decided, waiting] = [await ask(1), await ask(2)];
    await decide(decided, { status: "rejected" });
    expect((await get("/approvals")).items).toMatchObject([{ id: waiting }]);
    expect((await get("/approvals?view=history")).items).toMatchObject([{ id: decided, status: "rejected" }]);
    clock.aheadMs = 900_001;
    expect((await get("/approvals")).items).toEqual([]);
    expect((await get("/approvals?view=history")).items.map(({ status }) => status)).toEqual(["expired", "rejected"]);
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
    const story = (await get(`/approvals/${id}/events`)).items.map(({ type }) => type.replace("capability.", ""));
    expect(story).toEqual(["requested", "approval_requested", "approved", "requested", "started", "completed"]);
  });

  test("refuses the requester, and says so beforehand", async () => {
    const { ask, decide, get, statusOf } = await openSite();
    const id = await ask({}, "manager");
    expect((await get(`/approvals/${id}`)).obstacle).toBe("own-request");
    const response = await decide(id);
    expect([response.status, (await response.json()).error.code]).toEqual([403, "APPROVAL_SELF_APPROVAL"]);
    expect(await statusOf(id)).toBe("pending");
  });

  test("still answers to the runtime's own authorize", async () => {
    const { ask, decide, statusOf } = await openSite({ runtime: { approvals: { authorize: () => false } } });
    const id = await ask();
    expect([(await decide(id)).status, await statusOf(id)]).toEqual([403, "pending"]);
  });

  test("counts each person once", async () => {
    const { ask, decide, statusOf } = await openSite();
    const id = await ask({}, "agent", "dual");
    await decide(id);
    expect(await (await decide(id)).json()).toMatchObject({ status: "pending", obstacle: "already-voted" });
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
  const byId = Object.fromEntries((await get("/catalogue")).map((entry) => [entry.id, entry]));
  expect(byId.read).toMatchObject({
    surfaces: ["direct", "mcp"],
    gates: [{ kind: "policy", text: "everywhere (invocation)" }],
  });
  expect(byId.gated.gates.map(({ kind }) => kind)).toEqual(["policy", "approval", "limit"]);
  expect(byId.pay.gates.map(({ kind }) => kind)).toEqual(["policy", "approval", "redaction"]);
});
