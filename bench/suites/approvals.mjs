// From a decision in this process to its handler starting in another, with the default settings.
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { tsImport } from "tsx/esm/api";
import { openRuntime } from "../approval-runner.mjs";
import { report } from "../measure.mjs";

const DECISIONS = 60;
const IDLE_MS = 3000;
const caller = { actor: { id: "customer_1", kind: "user" }, context: {} };
const approve = { status: "approved", approver: { id: "manager", kind: "user" } };

async function measureStore(name, target) {
  const { runtime, close } = await openRuntime(target);
  const runner = fork(new URL("../approval-runner.mjs", import.meta.url), [target]);
  const hear = async () => (await once(runner, "message"))[0];
  const cpuMs = async () => {
    runner.send("cpu");
    const { user, system } = await hear();
    return (user + system) / 1000;
  };
  try {
    await hear();
    const times = [];
    for (let n = 0; n < DECISIONS; n++) {
      const { approval } = await runtime.invoke("refund", n, caller);
      // Spreads the decisions over the runner's polling interval.
      await setTimeout((n * 37) % 100);
      const start = performance.now();
      await Promise.all([hear(), runtime.approvals.decide(approval.id, approve)]);
      times.push(performance.now() - start);
    }
    times.sort((a, b) => a - b);
    const note = `median ${times[DECISIONS >> 1].toFixed(0)} ms`;
    report(`${name}: a decision to its run elsewhere, slowest of ${DECISIONS}`, times.at(-1), {
      atMost: 300,
      unit: "ms",
      note,
    });

    const before = await cpuMs();
    await setTimeout(IDLE_MS);
    report(`${name}: an idle runner, of one core`, (((await cpuMs()) - before) / IDLE_MS) * 100, { unit: "%" });
  } finally {
    runner.disconnect();
    await Promise.all([once(runner, "exit"), close()]);
  }
}

const folder = mkdtempSync(join(tmpdir(), "orpc-agent-bench-"));
await measureStore("SQLite", join(folder, "store.db")).finally(() => rmSync(folder, { recursive: true }));

const { startPostgres } = await tsImport("../../test/live/support/postgres.ts", import.meta.url);
const postgres = await startPostgres({ fsync: true });
await measureStore("Postgres", await postgres.createDatabase()).finally(postgres.destroy);
