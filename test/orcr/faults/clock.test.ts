import { execFileSync } from "node:child_process";
import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { wait } from "../../../dist/orcr/client/wait.js";
import { pending, tell, timesRun } from "../support/governance.js";
import { createHome, eventually } from "../support/home.js";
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
  const timingOut = wait(home.client, ["stubborn"], { timeout: "2s", onProgress: () => home.shift(-HOUR) });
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

test("after a night's sleep, work goes on, a start gets its time, and an expired approval is a no", async () => {
  const home = await homeWithClock({ timings: { gc_tick: "200ms" } });
  const release = join(home.cwd, "release");
  await home.run("busy", `@run until [ -e ${release} ]; do sleep 0.1; done; echo woke`, "--permissions", "bypass");
  await home.run("asking", "@run echo ran >> count");
  await home.run("resting", "hello");
  await Promise.all([pending(home), home.until("resting", "idle")]);
  await home.run("slow", "hello", "--", "--start-delay", "8000");
  await home.until("slow", "starting");

  const { pid } = await home.call("server.status");
  const listed = execFileSync("ps", ["-eww", "-o", "pid=,args="], { encoding: "utf8" }).split("\n");
  const agents = listed.filter((line) => line.includes(home.root) && line.includes("program.js"));
  const sleepers = [pid, ...agents.map((line) => Number.parseInt(line, 10))];
  for (const sleeper of sleepers) process.kill(sleeper, "SIGSTOP");
  home.shift(9 * HOUR);
  writeFileSync(release, "");
  for (const sleeper of sleepers) process.kill(sleeper, "SIGCONT");

  expect(await home.answer("busy")).toBe("woke");
  expect(await home.answer("asking")).toMatch(/Nobody approved this in time/);
  expect(timesRun(home, "count")).toBe(0);
  expect(await home.answer("slow")).toBe("mock: hello");
  await home.until("resting", "parked");
  expect(await tell(home, "resting", "again")).toBe("mock: again");
}, 120_000);
