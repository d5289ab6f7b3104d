import fc from "fast-check";
import { expect, test } from "vitest";
import { fill as fillWith, openSite } from "./site.js";

const START = Date.UTC(2030, 0);

const fill = (store, count, actorOf = () => "agent") =>
  fillWith(store, count, (index) => ({
    timestamp: new Date(START + (index >> 2)),
    actor: { id: actorOf(index), kind: "user" },
  }));

async function pagesOf(get, procedure, input, as) {
  const pages = [await get(procedure, input, as)];
  while (pages.at(-1).next) pages.push(await get(procedure, { ...input, after: pages.at(-1).next }, as));
  return pages;
}

const ownOnly = (actor, _action, record) => record.actor.id === actor.id;

test("filters narrow the trail, newest first", async () => {
  const { call, get } = await openSite();
  const { executionId } = await call("read", {}, "first", { correlationId: "chat", surface: "mcp" });
  await call("broken", {}, "second", { correlationId: "chat" });
  await call("missing", {}, "second");
  const types = async (query) =>
    (await get("trail/list", Object.fromEntries(new URLSearchParams(query)))).items.map(
      ({ type }) => type.split(".")[1],
    );
  for (const query of [`executionId=${executionId}`, "actorId=first", "surface=mcp", "capabilityId=read"]) {
    expect(await types(query), query).toEqual(["completed", "started", "requested"]);
  }
  expect(await types("correlationId=chat&order=oldest")).toHaveLength(6);
  expect(await types("type=capability.failed")).toEqual(["failed"]);
  expect(await types(`from=${Date.now() + 60_000}`)).toEqual([]);
});

test.each([{ type: "nope" }, { after: "x" }, { from: "soon" }, { actor: "a" }, { surface: "x" }, { tenant: "other" }])(
  "the filter %j is a 400 that names it",
  async (filter) => {
    const { post, send, errors } = await openSite();
    for (const response of [
      await post("trail/list", filter),
      await send(`/api/export?${new URLSearchParams(filter)}`),
    ]) {
      expect([response.status, errors]).toEqual([400, []]);
      expect(await response.text()).toContain(Object.keys(filter)[0]);
    }
  },
);

test("paging gives each visible event exactly once, whatever is hidden", async () => {
  let visible = new Set();
  const { store, get } = await openSite({ authorize: (_actor, _action, event) => visible.has(+event.executionId) });
  await fill(store, 400);
  const all = Array.from({ length: 400 }, (_, index) => index);
  const cases = [0, 49, 50, 51, 100, 101, 400].map((count) => [all.slice(0, count)]);
  await fc.assert(
    fc.asyncProperty(fc.subarray(all), async (indexes) => {
      visible = new Set(indexes);
      const pages = await pagesOf(get, "trail/list", { order: "oldest" });
      expect(pages.flatMap(({ items }) => items.map(({ executionId }) => +executionId))).toEqual(indexes);
      expect(pages).toHaveLength(Math.max(1, Math.ceil(indexes.length / 50)));
    }),
    { seed: 1, numRuns: 30, examples: cases },
  );
});

test("a long hidden stretch takes several bounded requests, and loses nothing", async () => {
  const { store, get, send } = await openSite({ authorize: ownOnly });
  await fill(store, 12_000, (index) => (index < 3 ? "rare" : "busy"));
  expect((await pagesOf(get, "trail/list", {}, "rare")).map(({ items }) => items.length)).toEqual([0, 3]);
  const parts = await pagesOf(get, "trail/count", { from: START, to: START + 3000 }, "busy");
  const bars = parts[0].counts.map((_, bucket) => parts[0].counts[bucket][0] + parts[1].counts[bucket][0]);
  expect(bars).toEqual([197, ...Array(59).fill(200)]);
  expect((await (await send("/api/export", { as: "rare" })).text()).trimEnd().split("\n")).toHaveLength(3);
});

test("the export is the store's own JSON Lines", async () => {
  const { store, send, call } = await openSite();
  await fill(store, 700);
  await call("read", {}, "agent", { correlationId: "two\nlines" });
  let expected = "";
  for await (const event of store.exportAudit()) expected += `${JSON.stringify(event)}\n`;
  const response = await send("/api/export");
  expect(response.headers.get("content-disposition")).toMatch(/^attachment; filename="audit-[\d-]+\.jsonl"$/);
  expect(await response.text()).toBe(expected);
});

test("the export escapes what could reorder or hide its text, and still reads back the same", async () => {
  const { send, call } = await openSite();
  const correlationId = "a\u202eb\u2066c\u200bd\u2028e\u0085f\u{e0041} é😀";
  await call("read", {}, "agent", { correlationId });
  const [line] = (await (await send("/api/export")).text()).split("\n");
  expect(line).toContain(String.raw`a\u202eb\u2066c\u200bd\u2028e\u0085f\udb40\udc41 é😀`);
  expect(JSON.parse(line).correlationId).toBe(correlationId);
});

test("an export reads only as far as it is downloaded, and breaks if the store does", async () => {
  const { store } = await openSite();
  await fill(store, 5000);
  let reads = 0;
  const queryAudit = (query) => (++reads > 4 ? Promise.reject(new Error("down")) : store.queryAudit(query));
  const { send, errors } = await openSite({ store: { queryAudit } });
  const response = await send("/api/export");
  expect([response.status, reads < 3]).toEqual([200, true]);
  await expect(response.text()).rejects.toThrow();
  expect(errors[0].cause.message).toBe("down");
});

test("a store that is down is a 503, never an empty list", async () => {
  const { store, send, post } = await openSite();
  await store.close();
  for (const asked of [post("approvals/list"), post("trail/list"), send("/api/export")])
    expect((await asked).status).toBe(503);
});

test("without a store there is an inbox and no trail", async () => {
  const { ask, get, post } = await openSite({ store: undefined });
  await ask();
  expect((await get("approvals/list")).items).toHaveLength(1);
  expect([(await get("session")).hasTrail, (await post("trail/list")).status]).toEqual([false, 404]);
});
