// Mixed load on one SQLite store from three processes, two of which are killed again and again at random.
// node bench/soak/library.mjs [--minutes 10] [--pause-ms 20]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { createSqliteStore } from "orpc-agent/sqlite";
import { report } from "../measure.mjs";

const BUDGET = 100;
const { values } = parseArgs({
  options: { minutes: { type: "string", default: "10" }, "pause-ms": { type: "string", default: "20" } },
});
const endsAt = performance.now() + Number(values.minutes) * 60_000;
const folder = mkdtempSync(join(tmpdir(), "orpc-agent-soak-"));
process.on("exit", () => rmSync(folder, { recursive: true })).on("SIGINT", () => process.exit(130));
const path = join(folder, "agent.db");
const said = { asked: [], decided: [], ran: [], fault: [], sample: [] };
let kills = 0;

async function runWorker(lifeMs, isSampled) {
  const script = fileURLToPath(new URL("library-worker.mjs", import.meta.url));
  const child = spawn(process.execPath, ["--expose-gc", script, path, values["pause-ms"], BUDGET], {
    stdio: ["pipe", "inherit", "inherit", "pipe"],
  });
  createInterface(child.stdio[3]).on("line", (line) => {
    const [word, ...rest] = line.split(" ");
    if (word !== "sample" || isSampled) said[word].push(rest);
  });
  const closed = once(child, "close");
  await setTimeout(lifeMs);
  child.kill("SIGKILL");
  const [code, signal] = await closed;
  if (signal === "SIGKILL") kills++;
  else said.fault.push([`A worker ended by itself, with ${signal ?? code}`]);
}

async function killRepeatedly() {
  while (performance.now() < endsAt) await runWorker(Math.random() * 10_000, false);
}

const progress = setInterval(() => console.log(`${said.ran.length} handlers have run, over ${kills} kills`), 60_000);
await Promise.all([runWorker(endsAt - performance.now(), true), killRepeatedly(), killRepeatedly()]);
clearInterval(progress);

const store = await createSqliteStore({ path });
const approvals = new Map((await store.approvals.list({}, Date.now())).map((approval) => [approval.id, approval]));
const started = new Set();
for await (const { executionId } of store.exportAudit({ type: "capability.started" })) started.add(executionId);
const { problemCount, rows } = await store.verifyAudit();
await store.close();

const used = said.ran.map(([, , approvalId]) => approvalId).filter(Boolean);
const none = (what, count, note) => report(what, count, { atMost: 0, unit: "", note });
const lacking = (what, all, isThere) => none(what, all.filter((each) => !isThere(each)).length, `of ${all.length}`);
none("faults", said.fault.length, said.fault[0]?.join(" ") ?? `over ${kills} kills`);
lacking("acknowledged requests that are lost", said.asked, ([id]) => approvals.has(id));
lacking("acknowledged decisions that are lost", said.decided, ([id]) => approvals.get(id)?.decisions.length === 1);
lacking("handlers that ran with no capability.started", said.ran, ([, executionId]) => started.has(executionId));
lacking("approvals that ran and could run again", used, (id) => approvals.get(id)?.status === "consumed");
none("approvals that ran twice", used.length - new Set(used).size);
none("problems in the trail", problemCount, `of ${rows} rows`);
report("calls that a budget let run", said.ran.filter(([id]) => id === "spend").length, { atMost: BUDGET, unit: "" });

/** The last quarter of the surviving process's life against the second, once it has warmed up. */
function growth(what, column, goal) {
  const [, early, , late] = [0, 1, 2, 3].map((quarter) => {
    const part = said.sample.slice((quarter * said.sample.length) / 4, ((quarter + 1) * said.sample.length) / 4);
    return part.map((sample) => Number(sample[column])).sort((a, b) => a - b)[part.length >> 1];
  });
  if (early === undefined) throw new Error("The run was too short to sample");
  report(what, late - early, { ...goal, note: `from ${early.toFixed(1)}` });
}
growth("growth of the heap", 0, { atMost: 2, unit: "MB" });
growth("growth of resident memory", 1, { atMost: 30, unit: "MB" });
growth("growth in open descriptors", 2, { atMost: 0, unit: "" });
