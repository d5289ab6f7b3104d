import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gateIn } from "../support/gate.js";
import { pending, timesRun } from "../support/governance.js";
import { createHome, eventually, isAlive, type TestHome } from "../support/home.js";
import { loopsOf } from "../support/loops.js";

const isLinux = process.platform === "linux";
const faultOf = (cause: string) => ({ code: 2, error: { code: "environment_error", details: { cause } } });

/** Makes each write of one process fail, or work again. Unlike a small file system, it needs no root. */
const limitFiles = (pid: number, bytes: 0 | "unlimited") =>
  execFileSync("prlimit", [`--pid=${pid}`, `--fsize=${bytes}:`]);

/** Leaves work of every kind under way, which ends when the file `go` appears. */
async function busy(home: TestHome) {
  const gate = gateIn(home, "go");
  await home.run("working", `@run ${gate.command}; echo first >> count; echo done`, "--permissions", "bypass");
  await home.call("agent.send", { target: "working", prompt: "@run echo second >> count; echo last" });
  await home.run("asking", "@escalate touch asked; echo approved");
  await home.run("queued", "hello");
  const [approval] = await pending(home);
  await gate.reached();
  const run = await loopsOf(home).launch("job", `${gate.command}; exit 3`);
  await loopsOf(home).until(run, "running");
  return { approval, run };
}

test.runIf(isLinux)(
  "while no write works, changes are refused and reads answered, and then nothing is lost",
  async () => {
    const home = await createHome({ config: { concurrency: { max: 2 } } });
    const { approval, run } = await busy(home);
    const { pid } = await home.call("server.status");
    limitFiles(pid, 0);
    writeFileSync(join(home.cwd, "go"), "");

    expect(await home.attempt("agent", "send", "working", "refused")).toMatchObject(faultOf("disk_full"));
    expect(await home.attempt("agent", "run", "--name", "refused")).toMatchObject(faultOf("disk_full"));
    expect(await home.attempt("approval", "approve", approval.id)).toMatchObject(faultOf("disk_full"));
    expect((await home.json("server", "status")).warnings).toEqual([expect.stringMatching(/no room left/)]);
    expect((await home.json("agent", "ls")).agents).toHaveLength(3);
    await eventually(() => expect(timesRun(home, "count")).toBe(1));

    limitFiles(pid, "unlimited");
    // With no command to prompt it.
    await eventually(() => expect(timesRun(home, "count")).toBe(2));
    expect(await home.answer("working")).toBe("last");
    expect((await home.turns("working")).map(({ response }) => response)).toEqual(["done", "last"]);
    expect(await loopsOf(home).until(run, "failed")).toMatchObject({ exit_code: 3 });
    await home.json("approval", "approve", approval.id);
    expect(await home.answer("asking")).toBe("approved");
    await home.json("agent", "kill", "asking");
    expect(await home.answer("queued")).toBe("mock: hello");
    expect(await home.call("audit.verify")).toMatchObject({ ok: true });
  },
  120_000,
);

test.runIf(isLinux)("a server in the foreground comes back there, and one that cannot write still stops", async () => {
  const home = await createHome();
  const { output, done } = home.start(["server", "start", "--foreground"]);
  const serving = async (count: number) => {
    await eventually(() => expect(output.stderr.match(/Serving/g)).toHaveLength(count));
    const { pid } = await home.call("server.status");
    limitFiles(pid, 0);
    expect(await home.attempt("server", "reload")).toMatchObject(faultOf("disk_full"));
    return pid;
  };
  limitFiles(await serving(1), "unlimited");
  const pid = await serving(2);
  await home.json("server", "stop");
  expect(await done).toMatchObject({ code: 0 });
  expect(isAlive(pid)).toBe(false);
});

/** A home on a small file system of its own. Undefined where this user may not mount one. */
async function mountedHome(onTestFinished) {
  let cleanUp = async () => {};
  const home = await createHome({ onEnd: (given) => (cleanUp = given) });
  const mounted =
    isLinux && spawnSync("mount", ["-t", "tmpfs", "-o", "size=24m,mode=700", "tmpfs", home.root]).status === 0;
  onTestFinished(async () => {
    if (mounted) {
      await home.call("agent.kill", { targets: ["**"], force: true }).catch(() => {});
      await home.orcr("server", "stop");
      execFileSync("umount", ["--lazy", home.root]);
    }
    await cleanUp();
  });
  home.configure({});
  return { home, mounted };
}

test("a file system that fills up keeps a run's exit status and an agent's next prompt", async (context) => {
  const { home, mounted } = await mountedHome(context.onTestFinished);
  if (!mounted) context.skip();
  await home.run("resting", "hello");
  await home.answer("resting");
  const gate = gateIn(home, "go");
  const run = await loopsOf(home).launch("job", `${gate.command}; echo >> ended; exit 3`);
  await gate.reached();
  const fill = () => expect(() => writeFileSync(join(home.root, "filler"), Buffer.alloc(2 ** 25))).toThrow(/ENOSPC/);
  fill();
  writeFileSync(join(home.cwd, "go"), "");
  expect(await home.attempt("agent", "run", "--name", "refused")).toMatchObject(faultOf("disk_full"));
  expect((await home.orcr("doctor")).stdout).toMatch(/no room left/);
  await eventually(() => expect(timesRun(home, "ended")).toBe(1));
  await home.killServer();
  fill();
  expect(await home.attempt("agent", "run", "--name", "refused")).toMatchObject(faultOf("disk_full"));

  const runningPid = async () => (await home.callHere("server.status"))?.pid;
  const stalled = await runningPid();
  rmSync(join(home.root, "filler"));
  // A server that found room to start now hands over, and its successor must not arrive after the test has ended.
  if (stalled) await eventually(async () => expect((await runningPid()) ?? stalled).not.toBe(stalled));
  expect(await loopsOf(home).until(run, "failed")).toMatchObject({ exit_code: 3 });
  await home.call("agent.send", { target: "resting", prompt: "again" });
  expect(await home.answer("resting")).toBe("mock: again");
}, 120_000);

test("a read-only home is named as the cause, and works again once it is writable", async (context) => {
  const { home, mounted } = await mountedHome(context.onTestFinished);
  // Modes do not hold root back.
  if (!mounted && process.getuid() === 0) context.skip();
  function setWritable(writable: boolean) {
    if (mounted) return execFileSync("mount", ["-o", `remount,${writable ? "rw" : "ro"}`, home.root]);
    for (const name of ["", "orcr.db", "orcr.lock"]) chmodSync(join(home.root, name), writable ? 0o700 : 0o500);
  }
  await home.json("agent", "ask", "--name", "a", "-p", "hello");
  await eventually(() => expect(readdirSync(join(home.root, "run"))).toEqual([]));
  await home.json("server", "stop");
  await eventually(() => setWritable(false));
  expect(await home.attempt("agent", "ls")).toMatchObject(faultOf("home_read_only"));
  setWritable(true);
  expect(await home.answer("a")).toBe("mock: hello");
});
