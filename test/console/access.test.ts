import { createConsole } from "orpc-agent/console";
import { describe, expect, test } from "vitest";
import { authenticate, openSite } from "./site.js";

const period = () => ({ from: Date.now() - 60_000, to: Date.now() + 60_000 });
/** The answers to everything that reads a list, and with `id` to everything that reads one request. */
const readAll = ({ post, send }, id, init = {}) =>
  Promise.all([
    ...["approvals/list", "approvals/count", "trail/list", "catalogue"].map((name) => post(name, {}, init)),
    post("approvals/list", { history: true }, init),
    post("approvals/list", { search: "gated" }, init),
    post("trail/count", period(), init),
    send("/api/export", init),
    ...["get", "input", "activity", "next"].map((name) => post(`approvals/${name}`, { id }, init)),
  ]);
const textOf = async (responses) => (await Promise.all(responses.map((response) => response.text()))).join();
const total = ({ counts }) => counts.flat().reduce((sum, count) => sum + count);

test("start-up names a missing or misspelt option", async () => {
  const { runtime } = await openSite();
  expect(() => createConsole(runtime, { authenticate })).toThrow("authorize is required");
  expect(() => createConsole(runtime, { authorise: () => true })).toThrow(
    /did you mean "authorize"[\s\S]*authenticate is required/,
  );
  for (const basePath of ["console", "//console", '/"><b>', "/a/../b", "http://localhost/console"]) {
    expect(() => createConsole(runtime, { authenticate, authorize: () => true, basePath })).toThrow("basePath must be");
  }
});

describe("authenticate", () => {
  test.each([undefined, null, { id: "guest", kind: "anonymous" }])("giving %j gets nothing", async (answer) => {
    const site = await openSite({ authenticate: () => answer });
    const { ask, send, post, decide, statusOf } = site;
    const id = await ask();
    const pages = [await send(""), await send(`/approvals/${id}`), await post("session")];
    for (const { status } of [...pages, ...(await readAll(site, id))]) expect(status).toBe(401);
    expect([(await decide(id)).status, await statusOf(id)]).toEqual([401, "pending"]);
  });

  test("may answer for itself", async () => {
    const { send } = await openSite({ authenticate: () => Response.redirect("http://localhost/sign-in") });
    expect((await send("/")).headers.get("location")).toBe("http://localhost/sign-in");
  });

  test.each([
    ["throws", () => Promise.reject(new Error("postgres://secret")), /secret/],
    ["gives no actor", () => ({ id: 7 }), /not an actor/],
    ["gives true", () => true, /not an actor/],
    ["stalls", () => new Promise(() => {}), /no answer/],
  ])("that %s fails closed, and only the log learns why", async (_, authenticate, cause) => {
    const { post, errors } = await openSite({ authenticate, runtime: { defaults: { timeoutMs: 50 } } });
    const response = await post("approvals/list");
    expect(response.status).toBe(500);
    expect(await response.text()).not.toMatch(cause);
    expect(errors[0].cause.message).toMatch(cause);
  });
});

describe("authorize", () => {
  test.each([
    ["false", () => false],
    ["something only truthy", () => "yes"],
    ["a throw", () => Promise.reject(new Error("no"))],
  ])("giving %s shows and allows nothing", async (_, authorize) => {
    const site = await openSite({ authorize });
    const { ask, get, decide, statusOf } = site;
    const id = await ask({ note: "confidential" });
    expect(await textOf(await readAll(site, id))).not.toMatch(/gated|agent|confidential/);
    expect([total(await get("trail/count", period())), await get("approvals/count")]).toEqual([0, 0]);
    expect([(await decide(id)).status, await statusOf(id)]).toEqual([404, "pending"]);
    expect(await get("approvals/get", { id })).toEqual(await get("approvals/get", { id: "unknown" }));
  });

  test("decides record by record, in every view", async () => {
    const authorize = async (actor, action, record) =>
      action === "capability.view" ? record.id === "read" : record.actor.id === `agent_of_${actor.id}`;
    const { ask, call, send, post, get, decide } = await openSite({ authorize });
    const ids = {};
    for (const tenant of ["north", "south"]) {
      ids[tenant] = await ask({}, `agent_of_${tenant}`);
      await call("read", {}, `agent_of_${tenant}`, { correlationId: "shared" });
      await decide(await ask(1, `agent_of_${tenant}`), { status: "rejected" }, { as: tenant });
    }
    const as = { as: "north" };
    for (const response of [
      await post("approvals/list", {}, as),
      await post("approvals/list", { history: true }, as),
      await post("trail/list", {}, as),
      await post("trail/list", { correlationId: "shared" }, as),
      await send("/api/export", as),
    ]) {
      const text = await response.text();
      expect(text).toContain("agent_of_north");
      expect(text).not.toContain("south");
    }
    expect(total(await get("trail/count", period(), "north"))).toBe(3);
    expect(await get("catalogue", {}, "north")).toMatchObject([{ id: "read" }]);
    expect((await decide(ids.south, { status: "approved" }, { as: "north" })).status).toBe(404);
  });

  test("seeing a request grants neither deciding it nor its trail", async () => {
    const { ask, get, decide, statusOf } = await openSite({ authorize: (_, action) => action === "approval.view" });
    const id = await ask();
    expect((await get("approvals/get", { id })).obstacle).toBe("not-allowed");
    expect(await get("approvals/activity", { id })).toEqual([]);
    expect([(await decide(id)).status, await statusOf(id)]).toEqual([403, "pending"]);
  });

  test("a throw on one odd input hides only that request, and is reported", async () => {
    const { ask, get, errors } = await openSite({ authorize: (_actor, _action, { input }) => input.amount < 100 });
    const [, plain] = [await ask(null), await ask({ amount: 5 })];
    expect((await get("approvals/list")).items).toMatchObject([{ id: plain }]);
    expect(errors).toMatchObject([{ message: "authorize failed on approval.view" }]);
  });

  test("a stall is an error, not an empty inbox", async () => {
    const runtime = { defaults: { policyTimeoutMs: 50 } };
    const { ask, post } = await openSite({ authorize: () => new Promise(() => {}), runtime });
    await ask();
    expect((await post("approvals/list")).status).toBe(500);
  });
});

test("a viewer with a tenant sees that tenant alone, whatever authorize says, and others' rows are never read", async () => {
  const asked = new Set();
  const site = await openSite({ authorize: (_actor, _action, { actor }) => !!asked.add(actor?.tenant) });
  const { ask, get, decide } = site;
  const [own, other] = [await ask({}, "ann@north"), await ask({}, "bob@south"), await ask({}, "loner")];
  await decide(await ask(1, "bob@south"), { status: "rejected" });
  asked.clear();
  for (const id of [own, other]) {
    const text = await textOf(await readAll(site, id, { as: "manager@north" }));
    expect(text).toContain("ann");
    expect(text).not.toMatch(/bob|south|loner/);
  }
  expect(asked).not.toContain("south");
  expect([await get("approvals/count", {}, "manager@north"), await get("approvals/count")]).toEqual([1, 3]);
  expect((await decide(other, undefined, { as: "manager@north" })).status).toBe(404);
  expect((await decide(own, undefined, { as: "manager@north" })).status).toBe(200);
});

describe("other sites", () => {
  test.each([
    { "sec-fetch-site": "cross-site" },
    { "sec-fetch-site": "same-site", origin: "http://localhost:81" },
    { origin: "http://localhost:81" },
    { origin: "null" },
  ])("cannot read or decide with %j", async (headers) => {
    const site = await openSite();
    const { ask, decide, statusOf } = site;
    const id = await ask();
    for (const { status } of await readAll(site, id, { headers })) expect(status).toBe(403);
    expect([(await decide(id, undefined, { headers })).status, await statusOf(id)]).toEqual([403, "pending"]);
  });

  test("cannot decide with a form, a link or a preflight", async () => {
    const { ask, send, decide, statusOf } = await openSite();
    const id = await ask();
    for (const type of ["text/plain", "text/plain; application/json", "application/x-www-form-urlencoded"]) {
      expect((await decide(id, undefined, { headers: { "content-type": type } })).status).toBe(415);
    }
    for (const method of ["GET", "OPTIONS"]) {
      expect(
        (await send(`/api/approvals/decide?data=${JSON.stringify({ json: { id, status: "approved" } })}`, { method }))
          .status,
      ).toBe(405);
    }
    expect(await statusOf(id)).toBe("pending");
  });

  test("may link to a page, but not frame it", async () => {
    const { send } = await openSite();
    const linked = await send("/approvals/any", { headers: { "sec-fetch-site": "cross-site" } });
    expect(linked.status).toBe(200);
    expect(linked.headers.get("content-security-policy")).toContain("frame-ancestors 'none'");
    expect((await send("/", { headers: { "sec-fetch-dest": "iframe" } })).status).toBe(403);
  });

  test("a proxy that ends TLS is not another site", async () => {
    const { ask, decide } = await openSite();
    expect((await decide(await ask(), undefined, { headers: { origin: "https://localhost" } })).status).toBe(200);
  });
});
