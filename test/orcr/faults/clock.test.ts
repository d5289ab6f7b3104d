import { execFileSync } from "node:child_process";
import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { gateIn } from "../support/gate.js";
import { pending, tell, timesRun } from "../support/governance.js";
import { createHome, eventually, isAlive } from "../support/home.js";
import { loopsOf } from "../support/loops.js";

const HOUR = 3_600_000;
const YEAR = 365 * 24 * HOUR;
const PRELOAD = fileURLToPath(new URL("shifted-clock.cjs", import.meta.url));

async function homeWithClock(config = {}) {
  const home = await createHome({
    config,
    env: ({ base }) => ({ NODE_OPTIONS: `--require "${PRELOAD}"`, CLOCK_SHIFT: join(base, "shift") }),
  });
  function shift(ms: number) {
    writeFileSync(join(home.base, "next"), `${ms}`);
    renameSync(join(home.base, "next"), join(home.base, "shift"));
  }
  shift(0);
  return { ...home, shift };
}

test("after the clock is set back, a path names its latest agent, and timeouts and grace times run out", async () => {
  const home = await homeWithClock({ integrations: { mock: { shutdown_grace_ms: 2000 } } });
  await home.json("agent", "ask", "--name", "a", "-p", "first");
  await home.run("stubborn", "@hang", "--", "--ignore-exit");
  await home.run("timed", "@hang", "--timeout", "3s");
  const timingOut = home.sdk.agent.wait(["stubborn"], { timeout: "2s", onProgress: () => home.shift(-HOUR) });
  expect(await timingOut).toMatchObject({ timed_out: true });
  expect(await home.until("timed", "ended")).toMatchObject({ exit_reason: "timeout" });

  const killing = home.call("agent.kill", { targets: ["stubborn"] });
  await home.until("stubborn", "ended");
  home.shift(-2 * HOUR);
  await killing;

  await home.json("agent", "ask", "--name", "a", "-p", "second");
  await home.until("a", "ended");
  expect(await home.answer("a")).toBe("mock: second");
  expect(await home.call("audit.verify")).toMatchObject({ ok: true });
});

test("a loop skips the fires of a jump ahead, and follows the clock when that is corrected", async () => {
  const home = await homeWithClock();
  const nextFire = async () => Date.parse((await home.call("loop.ls")).loops[0].next_fire_at) - Date.now();
  await home.json("loop", "create", "ticks", "* * * * *", "--", "true");
  home.shift(YEAR);
  await eventually(async () => expect(await nextFire()).toBeGreaterThan(YEAR));
  expect((await loopsOf(home).runs("ticks")).length).toBeLessThan(5);

  home.shift(-YEAR);
  await eventually(async () => expect(await nextFire()).toBeLessThan(-YEAR + 61_000));
  await home.json("loop", "create", "soon", "--once-at", "1s", "--", "true");
  await eventually(async () => expect(await loopsOf(home).runs("soon")).toMatchObject([{ status: "ok" }]));
});

test("a loop's runs are listed in the order that they were made, though the clock goes back", async () => {
  const home = await homeWithClock();
  const loops = loopsOf(home);
  const first = await loops.until(await loops.launch("a", "true"), "ok");
  home.shift(-HOUR);
  const second = await loops.until(await loops.start("a"), "ok");
  expect(await loops.runs("a")).toEqual([first, second]);
});

test("a fire that falls while the server is down is logged and not replayed", async () => {
  const home = await homeWithClock();
  await home.json("loop", "create", "late", "--once-at", "1h", "--", "true");
  await home.killServer();
  home.shift(HOUR);
  expect(await loopsOf(home).runs("late")).toEqual([]);
  expect((await home.orcr("loop", "logs", "late")).stdout).toMatch(/missed the fire at/);
});

test("a stop that the server's death cuts short is finished by the next one, once its grace is over", async () => {
  const home = await homeWithClock({ timings: { run_term_grace: "1h" } });
  const loops = loopsOf(home);
  const run = await loops.launch("a", "trap 'echo heard' TERM; echo $$; while :; do sleep 0.05; done 2>/dev/null");
  const [pid] = await loops.printed(run);
  const stop = home.call("loop.run.stop", { name: "a" });
  await loops.printed(run, 2);
  // A server that has begun to count the grace takes no notice of the clock.
  home.shift(2 * HOUR);
  await loops.until(run, "stopping");
  await home.killServer();
  await stop;
  expect(await loops.until(run, "stopped")).toMatchObject({ signal: "SIGKILL" });
  expect(isAlive(Number(pid))).toBe(false);
});

test("after a night's sleep, work goes on, a start gets its time, and an expired approval is a no", async () => {
  const home = await homeWithClock({ timings: { gc_tick: "200ms" } });
  const gate = gateIn(home);
  await home.run("busy", `@run ${gate.command}; echo woke`, "--permissions", "bypass");
  await home.run("asking", "@escalate echo ran >> count");
  await home.run("resting", "hello");
  await Promise.all([gate.reached(), pending(home), home.until("resting", "idle")]);
  await home.run("slow", "hello", "--", "--start-delay", "8000");
  await home.until("slow", "starting");

  const { pid } = await home.call("server.status");
  const listed = execFileSync("ps", ["-eww", "-o", "pid=,args="], { encoding: "utf8" }).split("\n");
  const agents = listed.filter((line) => line.includes(home.root) && line.includes("program.js"));
  const sleepers = [pid, ...agents.map((line) => Number.parseInt(line, 10))];
  for (const sleeper of sleepers) process.kill(sleeper, "SIGSTOP");
  home.shift(9 * HOUR);
  gate.open();
  for (const sleeper of sleepers) process.kill(sleeper, "SIGCONT");

  expect(await home.answer("busy")).toBe("woke");
  expect(await home.answer("asking")).toMatch(/Nobody approved this in time/);
  expect(timesRun(home, "count")).toBe(0);
  expect(await home.answer("slow")).toBe("mock: hello");
  await home.until("resting", "parked");
  expect(await tell(home, "resting", "again")).toBe("mock: again");
}, 120_000);

test("a pending approval keeps its length when the clock is set back, and so does idleness", async () => {
  const home = await homeWithClock({ timings: { approval_ttl: "5s", gc_tick: "100ms", idle_after: "3s" } });
  await home.run("asking", "@fetch https://example.com/");
  const [{ id }] = await pending(home);
  home.shift(-HOUR);
  expect(await home.answer("asking")).toMatch(/Nobody approved this in time/);
  expect((await home.call("approval.show", { id })).approval.status).toBe("expired");
  home.shift(-2 * HOUR);
  await home.until("asking", "parked");
});
