import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createHome, eventually, isAlive } from "./support/home.js";
import { loopsOf, RARELY } from "./support/loops.js";

async function setUp(options = {}) {
  const home = await createHome(options);
  return { home, loops: loopsOf(home), open: (gate = "gate") => writeFileSync(join(home.cwd, gate), "") };
}

const waitFor = (gate = "gate") => `until [ -e ${gate} ]; do sleep 0.05; done`;
const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

test("a one-off fires, runs its argv with no shell, and ends", async () => {
  const { home, loops } = await setUp();
  const words = ["$HOME; echo no", "two words", "*", "--json"];
  const { loop } = await home.json("loop", "create", "once", "--once-at", "300ms", "--", "printf", "%s\\n", ...words);
  expect(loop).toMatchObject({ status: "active", cron: null, once_at: loop.next_fire_at, cwd: home.cwd });

  const followed = await home.orcr("loop", "logs", "once", "--follow");
  expect(followed.stdout).toMatch(
    /created\n.*started for .*\n(.* stdout .*\n){4}.*ended: ok \(exit code 0\)\n.*fired\n$/,
  );
  expect(await loops.output("once")).toEqual(words);
  const [run] = await loops.runs("once");
  expect(run).toMatchObject({ status: "ok", trigger: "schedule", exit_code: 0, due_at: loop.once_at });
  expect(run.path).toMatch(/^once\/r[a-z0-9]{5}$/);
  expect(run.started_at >= run.due_at).toBe(true);
  expect((await home.json("loop", "ls")).loops).toEqual([]);
  expect((await home.json("loop", "ls", "--all")).loops).toMatchObject([
    { end_reason: "fired", last_run: { id: run.id } },
  ]);
});

test("a bad loop is refused before anything is stored", async () => {
  const { home } = await setUp();
  const cases = [
    [["a", "61 * * * *", "--", "true"], /minute/],
    [["a", RARELY, "--tz", "Nowhere", "--", "true"], /time zone/],
    [["a", RARELY, "--timeout", "30", "--", "true"], /timeout: must be a positive duration/],
    [["a", RARELY, "--overlap", "both", "--", "true"], /overlap/],
    [["a", RARELY, "--max-concurrency", "0", "--", "true"], /--max-concurrency/],
    [["a", RARELY, "--", "npm test"], /No shell/],
    [["a", RARELY], /after --/],
    [["My-Loop", RARELY, "--", "true"], /Try "my-loop"/],
    [["idle", RARELY, "--", "true"], /reserved/],
  ];
  for (const [args, message] of cases) {
    const { code, error } = await home.attempt("loop", "create", ...args);
    expect([code, error.code, error.message]).toEqual([1, "invalid_request", expect.stringMatching(message)]);
  }
  expect((await home.call("loop.ls", { all: true })).loops).toEqual([]);
  expect(existsSync(join(home.root, "loops"))).toBe(false);
  expect(await home.attempt("loop", "logs", "a")).toMatchObject({ code: 6 });
});

test("a loop is in its maker's zone, not the server's", async () => {
  const { home } = await setUp({ env: { TZ: "UTC" } });
  await home.call("server.status");
  const args = ["--json", "loop", "create", "a", "0 9 * * *", "--", "true"];
  const { loop } = JSON.parse((await home.start(args, { env: { TZ: "Asia/Tokyo" } }).done).stdout).result;
  expect(loop).toMatchObject({ tz: "Asia/Tokyo", next_fire_at: expect.stringMatching(/T00:00:00.000Z$/) });
  expect((await home.json("loop", "pause", "a")).loops).toMatchObject([{ status: "paused", next_fire_at: null }]);
  expect(await home.attempt("loop", "resume", "a", "b")).toMatchObject({ code: 6 });
  expect((await home.orcr("loop", "ls")).stdout).toMatch(/^a +paused +0 9 \* \* \* +Asia\/Tokyo/m);
  expect((await home.orcr("loop", "resume", "a")).stdout).toMatch(/^a active, next at .* 09:00:00 \(Asia\/Tokyo\)/);
});

test("a run gets its maker's environment from a private file, and never the server's", async () => {
  const { home, loops } = await setUp();
  await home.start(["server", "start"], { env: { ONLY_SERVER: "1" } }).done;
  const script = `echo "$(echo $SECRET | tr a-z A-Z) [$ONLY_SERVER] [$TMUX] $ORCR_PATH $ORCR_LOOP_DATA_DIR"; echo oops >/dev/stderr; exit 3`;
  const env = { SECRET: "hunter_two", TMUX: "outer" };
  await home.start(["loop", "create", "a", RARELY, "--", "sh", "-c", script], { env }).done;
  const run = await loops.start("a");
  expect(await loops.until(run, "failed")).toMatchObject({ exit_code: 3 });
  const { lines } = await home.json("loop", "logs", "a", "--run", run.id);
  expect(lines).toContainEqual(expect.objectContaining({ source: "stderr", text: "oops" }));
  expect(await loops.output("a")).toContain(`HUNTER_TWO [] [] ${run.path} ${join(home.root, "data", "a")}`);

  const holders = () => filesUnder(home.root).filter((file) => readFileSync(file).includes("hunter_two"));
  const [file, ...others] = holders();
  expect([statSync(file).mode & 0o777, others]).toEqual([0o600, []]);
  const saved = readFileSync(file);
  rmSync(file);
  expect((await loops.until(await loops.start("a"), "failed")).error).toMatch(/environment.*is missing/);
  writeFileSync(file, saved);
  await home.json("loop", "rm", "a");
  expect(holders()).toEqual([]);
});

test("runs over the cap wait their turn, and removal cancels only those", async () => {
  const { home, loops, open } = await setUp();
  await loops.create("a", waitFor("$ORCR_ID"), "--max-concurrency", "2");
  const runs = [];
  for (let count = 0; count < 4; count++) runs.push(await loops.start("a"));
  expect(runs.map(({ status }) => status)).toEqual(["running", "running", "pending", "pending"]);
  expect(await home.call("api.snapshot")).toMatchObject({ loops: [{ name: "a" }], runs });
  open(runs[0].id);
  await loops.until(runs[2], "running");
  await home.json("loop", "rm", "a");
  expect((await loops.runs("a")).map(({ status }) => status)).toEqual(["ok", "running", "running", "canceled"]);
  expect(await home.attempt("loop", "run", "start", "a")).toMatchObject({ code: 7 });
  open(runs[1].id);
  await loops.until(runs[1], "ok");
  expect((await home.json("loop", "run", "stop", "a")).stopped).toMatchObject([{ id: runs[2].id, signal: "SIGTERM" }]);
});

test("a stop sends TERM and bars new agents, and kills the run's agents once its processes are gone", async () => {
  const { home, loops, open } = await setUp({ config: { timings: { run_term_grace: "1h" } } });
  const script = `trap 'orcr agent run --name late 2>&1' TERM; orcr agent run --name helper -p @hang >/dev/null; echo ready; ${waitFor()} 2>/dev/null`;
  const run = await loops.launch("a", script);
  await loops.printed(run);
  const stop = home.json("loop", "run", "stop", "a", run.id);
  const [, refusal] = await loops.printed(run, 2);
  const helper = await home.get(`${run.path}/helper`);
  open();
  expect(helper).toMatchObject({ parent_id: run.id, parent_path: run.path, ended_at: null });
  expect(refusal).toMatch(/state_conflict: .* is being stopped/);
  expect((await stop).stopped).toMatchObject([{ status: "stopped" }]);
  expect((await home.call("agent.ls", { all: true })).agents).toMatchObject([{ exit_reason: "killed" }]);
});

test("a stop sends KILL after the grace, to what has left the run's tree too", async () => {
  const { home, loops } = await setUp({ config: { timings: { run_term_grace: "1s" } } });
  const detached = `node -e 'const c = require("child_process").spawn("sh", ["-c", "trap \\"\\" TERM HUP; exec sleep 300"], { detached: true, stdio: "ignore" }); c.unref(); console.log(c.pid)'`;
  const run = await loops.launch("a", `trap '' TERM; ${detached}; echo $$; ${waitFor()}`);
  const [orphan, shell] = await loops.printed(run, 2);

  const began = Date.now();
  const { stopped } = await home.json("loop", "run", "stop", "a", run.id);
  expect(Date.now() - began).toBeGreaterThanOrEqual(1000);
  expect(stopped).toMatchObject([{ status: "stopped", signal: "SIGKILL" }]);
  expect([isAlive(Number(orphan)), isAlive(Number(shell))]).toEqual([false, false]);
});

test("a run that outlasts its timeout ends as timeout", async () => {
  const { loops } = await setUp();
  const run = await loops.launch("a", "sleep 300", "--timeout", "300ms");
  expect(await loops.until(run, "timeout")).toMatchObject({ signal: "SIGTERM" });
});

test("a loop's name is reserved, and a run's agents stay under its path", async () => {
  const { home, loops } = await setUp();
  await home.run("busy/worker");
  expect(await home.attempt("loop", "create", "busy", RARELY, "--", "true")).toMatchObject({ code: 7 });
  const run = await loops.launch("a", "echo $ORCR_TOKEN; orcr agent run --path /elsewhere 2>&1");
  await loops.until(run, "failed");
  const [token, refusal] = await loops.output("a");
  expect(refusal).toMatch(/forbidden/);
  expect((await home.start(["agent", "run", "--name", "x"], { env: { ORCR_TOKEN: token } }).done).stderr).toMatch(
    /forbidden/,
  );
  expect(await home.attempt("loop", "create", "a", RARELY, "--", "true")).toMatchObject({ code: 7 });
  expect((await home.attempt("agent", "run", "--path", "a/x")).error.message).toMatch(/reserved/);
  await home.json("loop", "rm", "a");
  await home.run("a/x");
});

test("a loop that an agent makes waits for the owner, and its runs keep that agent's bounds", async () => {
  const { home, loops } = await setUp();
  const create = `orcr loop create a "${RARELY}" -- orcr agent run --name far --cwd /`;
  await home.run("maker", `@run ${create}`, "--permissions", "bypass");
  expect(await home.answer("maker")).toMatch(/must approve/);
  expect((await home.call("loop.ls")).loops).toEqual([]);
  await home.json("approval", "approve", (await home.json("approval", "ls")).approvals[0].id);
  await eventually(async () => expect((await home.call("loop.ls")).loops).toMatchObject([{ created_by: "maker" }]));
  await loops.until(await loops.start("a"), "failed");
  expect((await loops.output("a")).join()).toMatch(/forbidden.*must lie within/);
});

test("runs outlive the server", async () => {
  const { home, loops, open } = await setUp();
  const ends = await loops.launch("ends", `echo $$; ${waitFor()}; echo meanwhile; exit 4`);
  const lasts = await loops.launch("lasts", `echo before; ${waitFor("later")}; orcr agent ls --json`);
  const [pid] = await loops.printed(ends);
  await loops.printed(lasts);
  await home.killServer();
  open();
  await eventually(() => expect(isAlive(Number(pid))).toBe(false));

  expect(await loops.until(ends, "failed")).toMatchObject({ exit_code: 4 });
  expect(await loops.output("ends")).toEqual([pid, "meanwhile"]);

  const follower = home.start(["loop", "logs", "lasts", "--run", lasts.id, "-f"]);
  await eventually(() => expect(follower.output.stdout).toMatch(/before/));
  await home.killServer();
  open("later");
  await loops.until(lasts, "ok");
  expect((await follower.done).stdout).toMatch(/^.*started.*\n.*before\n.*"ok":true.*\n.*ended: ok.*\n$/);
});

test("a run whose keeper is killed fails, and leaves no process", async () => {
  const { loops } = await setUp();
  const run = await loops.launch("a", "echo $PPID; echo $$; exec sleep 300");
  const [keeper, program] = (await loops.printed(run, 2)).map(Number);
  process.kill(keeper, "SIGKILL");
  expect((await loops.until(run, "failed")).error).toMatch(/vanished/);
  expect(isAlive(program)).toBe(false);
});

test("a run's log is rotated, and keeps its newest lines whole and in order", async () => {
  const { home, loops } = await setUp({ config: { logs: { max_bytes: 4096, max_files: 2 } } });
  const run = await loops.until(await loops.launch("a", "seq 1 5000; printf 'no line end é'"), "ok");
  const files = readdirSync(run.log_dir).filter((name) => name.endsWith(".log"));
  expect(files.map((name) => statSync(join(run.log_dir, name)).size <= 4096)).toEqual([true, true, true]);
  const lines = await loops.output("a");
  expect(lines.pop()).toBe("no line end é");
  expect(lines.length).toBeGreaterThan(200);
  expect(lines).toEqual(lines.map((_, index) => String(5001 - lines.length + index)));
  const { lines: tail } = await home.json("loop", "logs", "a", "--tail", "3");
  expect(tail.map(({ text }) => text)).toEqual(["5000", "no line end é", "ended: ok (exit code 0)"]);
});

test("a log too large for one answer gives its end, and says so", async () => {
  const { home, loops } = await setUp();
  await loops.until(await loops.launch("a", "head -c 6000000 /dev/zero; echo; echo last"), "ok");
  const { lines, truncated } = await home.call("loop.logs", { name: "a" });
  expect([truncated, lines.at(-2).text]).toEqual([true, "last"]);
});

test("a run's parent is there ahead of its time, and goes if the loop is paused or the server dies", async () => {
  const home = await createHome();
  const loops = loopsOf(home);
  const keepersOf = async ({ uuid }) =>
    execFileSync("ps", ["-eww", "-o", "pid=,args="], { encoding: "utf8" })
      .split("\n")
      .filter((line) => line.includes(`/loops/${uuid}/`))
      .map((line) => ({ pid: Number.parseInt(line, 10) }));
  async function due(name: string) {
    const { loop } = await home.call("loop.create", { name, onceAt: "9s", argv: ["sh", "-c", "echo $PPID"] });
    await eventually(async () => expect(await keepersOf(loop)).toHaveLength(1));
    return { loop, pid: (await keepersOf(loop))[0].pid };
  }
  const orphan = await due("orphan");
  await home.killServer();
  await eventually(() => expect(isAlive(orphan.pid)).toBe(false));

  const [used, killed, paused] = await Promise.all(["used", "killed", "paused"].map(due));
  process.kill(killed.pid, "SIGKILL");
  await home.call("loop.pause", { names: ["paused"] });
  await eventually(() => expect(isAlive(paused.pid)).toBe(false));
  await eventually(async () => expect(await loops.output("used")).toEqual([String(used.pid)]));
  await eventually(async () => expect(await loops.runs("killed")).toMatchObject([{ status: "ok" }]));
});
