import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pending, tell } from "./support/governance.js";
import { createHome, eventually } from "./support/home.js";

const reasons = ({ result }) => result.targets.map(({ path, reason }) => `${path} ${reason}`);
const QUICK = {
  fast_turn_grace_ms: 0,
  idle_stable_ms: 0,
  transcript_settle_ms: 0,
  transcript_freshness_timeout_ms: 100,
};

test("a wait exits 0 only for an answer, before and after the agent is cleaned up", async () => {
  const home = await createHome({ config: { integrations: { mock: QUICK } } });
  await home.run("cut", "@hang");
  await home.run("mute", "@silent");
  await eventually(async () => expect(await home.turns("cut")).toMatchObject([{ state: "working" }]));
  await home.json("agent", "interrupt", "cut");
  const waited = await home.attempt("agent", "wait", "*");
  expect([waited.code, ...reasons(waited)]).toEqual([5, "cut interrupted", "mute unanswered"]);
  expect((await home.orcr("agent", "wait", "cut")).stderr).toContain("its latest turn was cut short");
  expect(await tell(home, "mute", "again")).toBe("mock: again");

  home.configure({ timings: { idle_after: "1ms", kill_after: "1ms", gc_tick: "50ms" } });
  await home.json("server", "reload");
  await Promise.all([home.until("cut", "ended"), home.until("mute", "ended")]);
  const late = await home.attempt("agent", "wait", "cut", "mute");
  expect([late.code, ...reasons(late)]).toEqual([5, "cut interrupted", "mute reaped"]);
});

test("a pattern takes in a bad ending once, through a restart, unless a newer agent has its path", async () => {
  const home = await createHome();
  for (const path of ["batch/crashed", "batch/rerun"]) await home.run(path, "@exit 3");
  await home.run("batch/late", "@hang", "--timeout", "100ms");
  await home.run("batch/killed");
  await home.json("agent", "kill", "batch/killed");
  for (const name of ["crashed", "rerun", "late"]) await home.until(`batch/${name}`, "ended");
  await home.run("batch/rerun", "hello");
  await home.run("bystander", "@run orcr agent wait /batch/crashed", "--permissions", "bypass");
  expect(await home.answer("bystander")).toContain("batch/crashed failed");
  await home.run("busy", "@hang");
  expect((await home.attempt("agent", "wait", "batch/*", "busy", "--timeout", "10ms")).code).toBe(3);
  await home.killServer();

  const first = await home.attempt("agent", "wait", "batch/*");
  expect([first.code, ...reasons(first)]).toEqual([
    5,
    "batch/crashed failed",
    "batch/late timeout",
    "batch/rerun turn_complete",
  ]);
  const second = await home.attempt("agent", "wait", "batch/*");
  expect([second.code, ...reasons(second)]).toEqual([0, "batch/rerun turn_complete"]);
});

test("a block with nothing to answer ages as idleness does, and a dialog does not", async () => {
  const timings = { idle_after: "100ms", kill_after: "100ms", gc_tick: "50ms" };
  const home = await createHome({ config: { timings, concurrency: { max: 3, claude: 1 } } });
  await home.run("asking", "@question Which one?");
  await home.until("asking", "blocked");
  await home.run("limited", "@fail limit", "--gc", "immediate");
  await home.run("signed_out", "@fail login");
  expect((await home.json("agent", "ask", "--name", "next", "-p", "hi")).response.text).toBe("mock: hi");
  for (const path of ["limited", "signed_out"]) await home.until(path, "ended");
  expect(await home.get("limited")).toMatchObject({ exit_reason: "reaped", error: expect.stringContaining("limit") });
  expect(await home.attempt("agent", "wait", "limited")).toMatchObject({ code: 5 });
  expect((await home.get("asking")).status).toBe("blocked");
});

test("an answer of 20 MB is read whole, and so are the turns around it", async () => {
  const home = await createHome();
  const text = 'a "quoted" line, é and 🙂\n'.repeat(700_000);
  writeFileSync(join(home.cwd, "big"), text);
  await home.run("big", "before");
  await home.answer("big");
  expect((await tell(home, "big", "@read big")) === text).toBe(true);
  expect((await home.orcr("agent", "logs", "big", "--last-response")).stdout === `${text}\n`).toBe(true);
  await tell(home, "big", "after");
  const { turns, truncated } = await home.sdk.agent.logs({ target: "big" });
  expect([truncated, ...turns.map(({ response }) => response.length)]).toEqual([false, 12, text.length, 11]);
}, 120_000);

test("what is pruned is gone from every file of the home", async () => {
  const home = await createHome();
  const secret = "tok_5f1c09e7aa";
  const holders = () =>
    readdirSync(home.root, { recursive: true }).filter((name) => {
      const file = join(home.root, name);
      return statSync(file, { throwIfNoEntry: false })?.isFile() && readFileSync(file).includes(secret);
    });
  await home.run("a", `@fetch https://example.com/?token=${secret}`, "--gc", "immediate");
  await home.json("approval", "approve", (await pending(home))[0].id);
  await home.answer("a");
  await home.json("agent", "kill", "a");
  await home.json("loop", "create", "once", "--once-at", "1h", "--", "echo", secret);
  await home.json("loop", "rm", "once");
  const { seq } = await home.call("api.snapshot");
  expect(holders()).not.toEqual([]);

  await home.json("prune", "--older-than", "1ms", "--audit");
  expect(holders()).toEqual([]);
  await home.killServer();
  expect(await home.call("api.snapshot")).toMatchObject({ seq });
  expect(await home.call("audit.verify")).toMatchObject({ ok: true });
});
