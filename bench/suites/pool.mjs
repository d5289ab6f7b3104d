// How a pool scales with its workers, and what each pooled task costs Temporal and the worker.
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { ask } from "../../dist/orcr/client/wait.js";
import { measure, report } from "../measure.mjs";
import { withHome } from "../orcr-home.mjs";
import { endProcess, startProcess, withTemporal } from "../temporal.mjs";

// All three "machines" share this one's processors with Temporal, so the tasks must truly be mostly waiting.
const CAP = 2;
const WAVES = 2;
const WAIT_MS = 10_000;
const pool = "bench";

const residentMB = (pid) => Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1024;

/** Linux counts in hundredths of a second. */
function cpuMs(pid) {
  if (process.platform !== "linux") return Number.NaN;
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  return (Number(fields[11]) + Number(fields[12])) * 10;
}

await withTemporal(async ({ temporal, project }) => {
  const config = { defaults: { agent: "mock" }, concurrency: { max: CAP }, worker: { roots: ["."] } };
  const withMember = (work) =>
    withHome({ config, envFor: () => ({ TEMPORAL_ADDRESS: temporal.address }) }, (home) =>
      work(home).finally(() => rmSync(join(home.root, "pools"), { recursive: true, force: true })),
    );
  const withWorker = (work) =>
    withMember(async ({ base, env }) => {
      const worker = await startProcess(
        process.execPath,
        [project.orcr, "worker", "--pool", pool],
        { cwd: base, env },
        /takes work/,
      );
      return work(worker).finally(() => endProcess(worker));
    });

  await withMember(async ({ client, base }) => {
    const task = (prompt, place = { pool }) => ask(client, { name: "t_{rand}", prompt, ...place });
    async function tasksPerSecond(workers) {
      const count = workers * CAP * WAVES;
      const began = performance.now();
      await Promise.all(Array.from({ length: count }, () => task(`@sleep ${WAIT_MS}`)));
      return (count * 1000) / (performance.now() - began);
    }

    await withWorker(async (first) => {
      const ms = await measure({ local: () => task("hi", { cwd: base }), pooled: () => task("hi") }, { rounds: 7 });
      const note = `${ms.pooled.toFixed(0)} ms against ${ms.local.toFixed(0)} ms`;
      report("What a pool adds to one ask", ms.pooled - ms.local, { unit: "ms", note });

      const { uuid, path } = await task("hi");
      const { historyLength, historySize } = await temporal.client.workflow
        .getHandle(`orcr/${pool}/${path}`, uuid)
        .describe();
      report("The history of one pooled agent", historySize / 1024, { unit: "KB", note: `${historyLength} events` });

      const one = await tasksPerSecond(1);
      await withWorker((second) =>
        withWorker(async (third) => {
          const workersCpu = () => cpuMs(first.pid) + cpuMs(second.pid) + cpuMs(third.pid);
          const before = [cpuMs(temporal.pid()), workersCpu()];
          const three = await tasksPerSecond(3);
          const note = `${three.toFixed(2)} tasks a second against ${one.toFixed(2)}`;
          report("Tasks that wait 10 s: three workers, against one", three / one, { atLeast: 2.7, note });
          const tasks = 3 * CAP * WAVES;
          report("Temporal's CPU time for one task", (cpuMs(temporal.pid()) - before[0]) / tasks, { unit: "ms" });
          report("The workers' CPU time for one task", (workersCpu() - before[1]) / tasks, { unit: "ms" });
          report("The memory of orcr worker", residentMB(first.pid), { unit: "MB" });
        }),
      );
    });
  });
});
