import { cpSync, existsSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, test } from "vitest";
import { createHome, eventually } from "./support/home.js";
import { loopsOf } from "./support/loops.js";
import { homeWithRepository } from "./support/repository.js";

test("prune removes only what has ended, with its data", async () => {
  const home = await createHome();
  const loops = loopsOf(home);
  const [old, host, live] = [await home.run("team/old", "hi"), await home.run("host"), await home.run("live")];
  await home.answer("team/old");
  await home.run("guest", undefined, "--cwd", host.data_dir);
  writeFileSync(join(home.cwd, "precious"), "");
  symlinkSync(home.cwd, join(old.data_dir, "link"));
  await home.json("agent", "kill", "team/old", "host", "--force");
  const ended = await loops.until(await loops.launch("gone", "echo x > $ORCR_LOOP_DATA_DIR/report"), "ok");
  await home.json("loop", "rm", "gone");
  const running = await loops.launch("going", "sleep 300");

  const nothing = { agents: 0, runs: 0, loops: 0, kept: [] };
  expect(await home.json("prune", "--older-than", "1h")).toEqual(nothing);
  const all = { agents: 1, runs: 1, loops: 1, kept: [expect.objectContaining({ path: "host" })] };
  expect(await home.json("prune", "--older-than", "1ms", "--dry-run")).toEqual(all);
  expect([old.data_dir, ended.log_dir].map(existsSync)).toEqual([true, true]);
  expect(await home.json("prune", "--older-than", "1ms")).toEqual(all);

  expect(readdirSync(join(home.root, "data")).sort()).toEqual(["going", "gone", "guest", "host", "live"]);
  expect([ended.log_dir, live.data_dir, join(home.cwd, "precious")].map(existsSync)).toEqual([false, true, true]);
  expect(await home.attempt("agent", "logs", old.uuid)).toMatchObject({ code: 6 });
  expect(await home.attempt("loop", "logs", "gone")).toMatchObject({ code: 6 });
  await loops.until(running, "running");
});

test("in a copy of a home, prune removes the copy's data and leaves the original's", async () => {
  const [original, copy] = [await createHome(), await createHome()];
  const { data_dir } = await original.run("old");
  await original.json("agent", "kill", "old", "--force");
  await original.json("server", "stop");
  for (const name of ["orcr.db", "data"]) cpSync(join(original.root, name), join(copy.root, name), { recursive: true });

  expect((await copy.json("prune", "--older-than", "1ms")).agents).toBe(1);
  expect([data_dir, data_dir.replace(original.root, copy.root)].map(existsSync)).toEqual([true, false]);
});

test("prune needs an age with a unit", async () => {
  const home = await createHome();
  expect((await home.attempt("prune")).error.message).toMatch(/--older-than/);
  expect((await home.attempt("prune", "--older-than", "30")).error.message).toMatch(/with a unit/);
});

test("the audit trail goes only with --audit, and what is left still verifies", async () => {
  const home = await createHome();
  await home.json("agent", "ask", "--name", "old", "-p", "hi");
  const actions = async () => (await home.call("audit.ls")).entries.map(({ action }) => action);
  await home.json("prune", "--older-than", "1ms");
  expect((await home.json("prune", "--older-than", "1h", "--audit")).audit.rows).toBe(0);
  expect(await actions()).toContain("agent.run");
  expect((await home.orcr("prune", "--older-than", "1ms", "--audit")).stdout).toMatch(/Removed [1-9]\d* audit rows/);
  expect(await actions()).not.toContain("agent.run");
  expect((await home.json("audit", "--verify")).ok).toBe(true);
});

test("a wait still tells of the targets that are pruned while it waits for others", async () => {
  const home = await homeWithRepository();
  /** Resolves once the wait has begun, with what reads its result. */
  async function begin(method: string, targets: string[]) {
    const socket = connect(join(home.root, "orcr.sock"));
    socket.write(`${JSON.stringify({ protocol: 1, id: 1, pid: process.pid, method, params: { targets } })}\n`);
    const lines = createInterface({ input: socket })[Symbol.asyncIterator]();
    expect(JSON.parse((await lines.next()).value).ok).toBe(true);
    return async () => {
      for await (const line of lines) if (line.includes('"wait.done"')) return JSON.parse(line).event.result;
    };
  }
  await home.run("crashed", "@exit 3");
  await home.call("task.add", { name: "old", prompt: "hi" });
  await home.json("task", "wait", "old");
  await home.until("crashed", "ended");
  await home.call("task.add", { name: "slow", prompt: `@run until [ -e ${home.cwd}/go ]; do sleep 0.05; done` });
  await home.until("slow", "working");
  const [agents, tasks] = [await begin("agent.wait", ["*"]), await begin("task.wait", ["*"])];
  await eventually(async () => {
    await home.call("prune", { olderThan: "1ms" });
    expect((await home.call("agent.ls", { all: true })).agents).toMatchObject([{ path: "slow" }]);
  });
  home.write("go", "");
  expect(await agents()).toMatchObject({ all_ok: false, targets: [{ reason: "failed" }, { path: "slow", ok: true }] });
  expect(await tasks()).toMatchObject({ all_ok: true, tasks: [{ path: "old" }, { path: "slow" }] });
});
