import { type } from "arktype";
import * as sdk from "orpc-agent/orcr";
import * as v from "valibot";
import { expect, test } from "vitest";
import { z } from "zod";
import { runExample } from "../support/docs.js";
import { COMMAND_NAMES } from "./support/commands.js";
import { createHome } from "./support/home.js";

async function setUp() {
  const home = await createHome();
  return { home, orcr: sdk.createOrcr({ env: home.env }) };
}

test("a handle drives its own agent, even once another has its path", async () => {
  const { orcr } = await setUp();
  const first = await orcr.agent.run({ name: "worker", prompt: "one" });
  expect(await first.wait()).toMatchObject({ ok: true, reason: "turn_complete", cwd: process.cwd() });
  expect(await first.lastResponse()).toBe("mock: one");
  await first.send("two");
  expect(await first.answer()).toBe("mock: two");
  expect((await first.logs({ tail: 1 })).map(({ prompt }) => prompt)).toEqual(["two"]);
  await first.kill();

  const second = await orcr.agent.run({ name: "worker", prompt: "@hang" });
  expect(await first.get()).toMatchObject({ exit_reason: "killed", data_dir: first.dataDir });
  expect(await orcr.agent.wait("worker", { timeout: "50ms" })).toMatchObject({ timed_out: true });
  await expect(second.answer({ timeout: "50ms" })).rejects.toBeInstanceOf(sdk.WaitTimeoutError);
  expect((await orcr.agent.handle("worker")).uuid).toBe(second.uuid);
  expect((await orcr.agent.ls()).agents).toMatchObject([{ uuid: second.uuid }]);
  expect((await orcr.agent.kill("*")).killed).toHaveLength(1);
});

test("ask takes any Standard Schema, or a JSON Schema, and gives the parsed value", async () => {
  const { orcr } = await setUp();
  const schemas = [
    z.object({ count: z.string().transform(Number) }),
    v.object({ count: v.pipe(v.string(), v.transform(Number)) }),
    type({ count: "string.numeric.parse" }),
    { type: "object", required: ["count"] },
  ];
  const asked = schemas.map((schema) => orcr.ask({ name: "a_{rand}", prompt: '@say {"count": "3"}', schema }));
  expect(await Promise.all(asked)).toEqual([{ count: 3 }, { count: 3 }, { count: 3 }, { count: "3" }]);
  expect((await orcr.agent.ls()).agents).toEqual([]);
});

test("ask gives the same agent another try", async () => {
  const { home, orcr } = await setUp();
  // The mock says each prompt back, so the complaint is what carries the second answer.
  const schema = v.object({ ok: v.boolean('say {"ok": true}') });
  expect(await orcr.ask({ name: "judge", prompt: '@say {"ok": 1}', schema })).toEqual({ ok: true });
  expect(await home.turns("judge")).toHaveLength(2);
});

test("an aborted ask ends its agent", async () => {
  const { home, orcr } = await setUp();
  const abort = new AbortController();
  const asked = orcr.ask({ name: "slow", prompt: "@hang", signal: abort.signal }).catch((error) => error);
  await home.until("slow", "working");
  abort.abort(new Error("enough"));
  expect((await asked).message).toBe("enough");
  expect(await home.get("slow")).toMatchObject({ exit_reason: "killed" });
});

test("each error code has its class", async () => {
  const { orcr } = await setUp();
  const classes = Object.values(sdk).filter((value) => value.prototype instanceof sdk.OrcrError);
  expect(classes.map((Class) => new Class("").code).sort()).toEqual(
    Object.keys((await orcr.api.schema()).exit_codes).sort(),
  );

  const missing = await orcr.agent.get({ target: "nobody" }).catch((error) => error);
  expect(missing).toBeInstanceOf(sdk.NotFoundError);
  expect(missing).toMatchObject({ name: "NotFoundError", code: "not_found", details: { target: "nobody" } });
  const failures = [
    [() => orcr.agent.run({ name: "Bad Name" }), sdk.InvalidRequestError],
    [() => orcr.scope("Bad Name", () => {}), sdk.InvalidRequestError],
    [() => orcr.ask({ name: "dies", prompt: "@exit 3" }), sdk.AgentEndedError],
    [() => orcr.ask({ name: "stuck", prompt: "@fail login" }), sdk.BlockedError],
    [() => orcr.agent.run({ name: "stuck" }), sdk.StateConflictError],
    [() => orcr.ask({ name: "vague", prompt: "@say maybe", schema: z.boolean() }), sdk.InvalidResponseError],
    [() => orcr.loop.follow({ name: "none" })[Symbol.asyncIterator]().next(), sdk.NotFoundError],
  ];
  for (const [call, Class] of failures) await expect(call()).rejects.toBeInstanceOf(Class);
});

test("scopes nest, and those that run side by side stay apart", async () => {
  const { orcr } = await setUp();
  const pathOf = async (params) => (await orcr.agent.run(params)).path;
  const paths = await Promise.all([
    orcr.scope("a", () => orcr.scope("b", () => pathOf({ name: "x" }))),
    orcr.scope("c", async () => [await pathOf({ path: "/top" }), await pathOf({ name: "x" })]),
  ]);
  expect(paths).toEqual(["a/b/x", ["top", "c/x"]]);
  const listed = await orcr.scope("a", () => orcr.agent.ls({ pattern: "**" }));
  expect(listed.agents).toMatchObject([{ path: "a/b/x" }]);
});

test("killOnThrow ends the scope's agents, those still being started too, and no others", async () => {
  const { orcr } = await setUp();
  await orcr.agent.run({ path: "other/x" });
  let goOn: (value?: unknown) => void;
  let straggler: Promise<unknown>;
  const work = async () => {
    await orcr.agent.run({ name: "first" });
    void orcr.agent.run({ path: "deep/second" });
    straggler = new Promise((resolve) => (goOn = resolve)).then(() => orcr.agent.run({ name: "third" }));
    throw new Error("the workflow failed");
  };
  await expect(orcr.scope("job", work, { killOnThrow: true })).rejects.toThrow("the workflow failed");
  goOn();
  await expect(straggler).rejects.toBeInstanceOf(sdk.StateConflictError);
  expect((await orcr.agent.ls()).agents).toMatchObject([{ path: "other/x" }]);
  expect((await orcr.agent.ls({ pattern: "job/**", all: true })).agents).toHaveLength(2);
});

test("a watch keeps its scope and its place through a restart", async () => {
  const { home, orcr } = await setUp();
  await orcr.agent.run({ path: "job/before" });
  const watch = await orcr.scope("job", () => orcr.watch({ pattern: "*" }));
  expect(watch.snapshot.agents).toMatchObject([{ path: "job/before" }]);
  await orcr.agent.run({ path: "job/one" });
  await home.killServer();
  for (const path of ["outside", "job/two"]) await orcr.agent.run({ path });
  const created = [];
  for await (const event of watch) if (event.type === "agent.created" && created.push(event.path) === 2) break;
  expect(created).toEqual(["job/one", "job/two"]);
});

test("a watcher that stops reading is told that it was cut off, after the events that it did get", async () => {
  const { orcr } = await setUp();
  const names = Array.from({ length: 100 }, (_, index) => `loop_${index}`);
  await Promise.all(names.map((name) => orcr.loop.create({ name, cron: "0 0 29 2 *", argv: ["true"] })));
  const watch = await orcr.watch();
  for (let round = 0; round < 115; round++)
    await Promise.all([orcr.loop.pause({ names }), orcr.loop.resume({ names })]);
  const seen = [];
  const read = async () => {
    for await (const { seq } of watch) seen.push(seq);
  };
  await expect(read()).rejects.toMatchObject({ name: "StateConflictError", details: { reason: "watch_cut_off" } });
  expect(seen.at(-1) - seen[0]).toBe(seen.length - 1);
});

test("the commands that need no server start none", async () => {
  const { home, orcr } = await setUp();
  expect((await orcr.config.show()).config.defaults.agent).toBe("mock");
  expect(await orcr.config.check()).toMatchObject({ valid: true });
  expect(await orcr.server.stop()).toEqual({ stopped: false });
  expect(await orcr.server.start()).toMatchObject({ started: true, home: home.root });
  expect((await orcr.server.logs({ tail: 0 })).lines).toEqual([]);
  expect(await orcr.server.stop()).toMatchObject({ stopped: true });
});

test("a finished script exits by itself, even with a watch left open", async () => {
  const { home } = await setUp();
  const script = `import { orcr } from "orpc-agent/orcr";
    const unread = await orcr.watch();
    const halfRead = (await orcr.watch())[Symbol.asyncIterator]();
    await orcr.agent.run({ name: "stays", prompt: "@hang" });
    await halfRead.next();
    console.log(unread.snapshot.agents.length, await orcr.ask({ name: "quick", prompt: "hi" }));`;
  expect(await runExample(script, { env: home.env, typecheck: false })).toBe("0 mock: hi\n");
});

/** Commands that take over the terminal or stay in the foreground, and those that go by another name. */
const ELSEWHERE = {
  top: null,
  console: null,
  mcp: null,
  worker: null,
  completion: null,
  "agent ask": "ask",
  "agent show": "agent.get",
  audit: "audit.ls",
  usage: "usage.sum",
};

test("the types cover every command, and follow the router", async () => {
  const { home } = await setUp();
  const names = COMMAND_NAMES.flatMap((name) => (name in ELSEWHERE ? (ELSEWHERE[name] ?? []) : name));
  const script = `import { type Agent, NotFoundError, orcr } from "orpc-agent/orcr";
    import { z } from "zod";
    import * as v from "valibot";
    import { type } from "arktype";
    type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
    const is = <Expected>() => <Actual>(_: Actual, ..._same: Same<Actual, Expected> extends true ? [] : [never]) => {};
    const commands: ((...args: never[]) => unknown)[] = [${names.map((name) => `orcr.${name.replaceAll(" ", ".")}`)}];
    async function neverRun(error: unknown) {
      const ask = { name: "a", prompt: "p" };
      is<string>()(await orcr.ask(ask));
      is<{ n: number }>()(await orcr.ask({ ...ask, schema: z.object({ n: z.string().transform(Number) }) }));
      is<number[]>()(await orcr.ask({ ...ask, schema: v.array(v.number()) }));
      is<number>()(await orcr.ask({ ...ask, schema: type("string.numeric.parse") }));
      is<unknown>()(await orcr.ask({ ...ask, schema: { type: "object" } }));
      is<Agent[]>()((await orcr.agent.ls()).agents);
      is<string | null>()((await orcr.loop.create({ name: "a", cron: "", argv: [] })).loop.next_fire_at);
      is<number | null>()((await orcr.loop.run.start({ name: "a" })).run.exit_code);
      is<number>()(await orcr.scope("a", async () => Number(1)));
      for await (const event of await orcr.watch()) if (event.type === "agent.status") is<Agent>()(event.agent);
      if (error instanceof NotFoundError) is<"not_found">()(error.code);
      // @ts-expect-error
      await orcr.agent.run({ name: "a", gc: "sometimes" });
      // @ts-expect-error
      await orcr.ask({ name: "a" });
      // @ts-expect-error
      await orcr.loop.run.start();
      // @ts-expect-error
      await orcr.agent.explode();
    }
    console.log(commands.every((command) => typeof command === "function"));`;
  expect(await runExample(script, { env: home.env })).toBe("true\n");
});
