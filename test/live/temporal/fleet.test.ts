import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Worker } from "@temporalio/worker";
import { createOrcr } from "orpc-agent/orcr";
import { expect, onTestFinished, test } from "vitest";
import { eventually } from "../../orcr/support/home.js";
import { createProject, startTemporal } from "../support/temporal.js";
import { createPool } from "./support.js";

const TASKS = 300;
const CAP = 5;

/** The most agents that held a slot at one time. */
function peakOf(agents) {
  const started = agents.filter(({ started_at }) => started_at);
  const runningAt = (time) => started.filter((agent) => agent.started_at <= time && !(agent.ended_at <= time)).length;
  return Math.max(...started.map(({ started_at }) => runningAt(started_at)));
}

test("three workers finish 300 tasks while one is restarted and another is removed", { timeout: 600_000 }, async () => {
  const project = createProject();
  const temporal = await startTemporal();
  onTestFinished(() => temporal.destroy().then(project.destroy));
  const pool = await createPool({ temporal, project, onEnd: onTestFinished });
  const config = { concurrency: { max: CAP }, worker: { max_permissions: "bypass" } };
  const [caller, steady, restarted, removed] = await Promise.all([
    pool.addCaller(),
    pool.addWorker({ config }),
    pool.addWorker({ config }),
    pool.addWorker({ config, flags: ["--lost-after", "20s"] }),
  ]);

  const orcr = createOrcr({ env: caller.env });
  const names = Array.from({ length: TASKS }, (_, index) => `task_${index}`);
  let answered = 0;
  // Tasks finish only while this file exists, so that the test can hold every slot.
  const gate = join(caller.base, "gate");
  // Once this folder exists, each task that finds the gate shut leaves its name there.
  const held = join(caller.base, "held");
  const promptFor = (name) => `@run until [ -e ${gate} ]; do true > ${held}/${name}; sleep 0.5; done\n@say ${name}`;
  const ask = (name) =>
    orcr
      .ask({ name, prompt: promptFor(name), pool: pool.name, permissions: "bypass", retry: 1 })
      .finally(() => answered++);
  const isFull = (machine) =>
    eventually(async () => expect(await machine.agents({ status: "working" })).toHaveLength(CAP), 300_000);
  const hasAnswered = (count) => eventually(() => expect(answered).toBeGreaterThanOrEqual(count), 300_000);

  async function breakThings() {
    await Promise.all([steady, restarted, removed].map(isFull));
    writeFileSync(gate, "");
    await hasAnswered(30);
    await restarted.killWorker();
    const restarting = restarted.startWorker();
    // However slow the restart, some tasks must be left.
    await Promise.race([restarting, hasAnswered(TASKS / 2)]);
    rmSync(gate);
    mkdirSync(held);
    await restarting;
    await eventually(async () => {
      const paths = (await removed.agents()).map(({ path }) => path);
      expect(readdirSync(held).filter((name) => paths.includes(name))).toHaveLength(CAP);
    }, 300_000);
    await removed.killWorker();
    await removed.killServer();
    await removed.tmux("kill-server");
    writeFileSync(gate, "");
  }
  const [answers] = await Promise.all([Promise.all(names.map(ask)), breakThings()]);
  expect(answers).toEqual(names);
  const { agents: pooled } = await eventually(async () => {
    const listed = await caller.call("agent.ls", { status: "ended" });
    expect(listed.agents).toHaveLength(TASKS);
    return listed;
  });

  // Its records are read through a server, and the one that it had was killed.
  await removed.json("server", "start");
  const records = await Promise.all([steady, restarted, removed].map((machine) => machine.agents({ all: true })));
  expect(records.map(peakOf)).toEqual([CAP, CAP, CAP]);
  const survivors = [...records[0], ...records[1]];
  expect(survivors.filter(({ exit_reason }) => exit_reason !== "completed")).toEqual([]);

  // Each task ran once on the worker that answered it. Only what was on the lost machine as it went ran twice.
  const bySurvivors = pooled.filter(({ worker }) => worker !== removed.id).map(({ path }) => path);
  expect(survivors.map(({ path }) => path).sort()).toEqual(bySurvivors.sort());
  const repeated = records[2].filter(({ path }) => bySurvivors.includes(path));
  expect(repeated.length).toBeGreaterThan(0);
  expect(repeated.length).toBeLessThanOrEqual(3 * CAP);

  const workflowsPath = project.orcr.replace("cli/main.js", "worker/workflows.js");
  const histories = await Promise.all(
    [...repeated, ...pooled.slice(0, 10)].map(async (agent) => ({
      workflowId: agent.path,
      history: await pool.workflowOf(agent.path).fetchHistory(),
    })),
  );
  for await (const { error } of Worker.runReplayHistories({ workflowsPath }, histories)) expect(error).toBeUndefined();
});
