// Mixed load on one SQLite store from three processes, two of which are killed again and again at random. Now and
// then the disk is full, and the webhook that announces requests fails one time in five. It needs Linux.
// node bench/soak/library.mjs [--minutes 10] [--pause-ms 20]
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { createSqliteStore } from "orpc-agent/sqlite";
import { report } from "../measure.mjs";
import { ownDisk } from "./library-disk.mjs";

const BUDGET = 100;
/** Longer than a hold, so that runs which end in the outage are taken for lost. */
const FULL_MS = 25_000;
/** Failures that began on a full disk may be reported this much later. */
const AFTERMATH_MS = 8000;
/** Time enough for a dead process's holds to lapse, and for the longest pause between announcements. */
const SETTLE_MS = 150_000;
const { values } = parseArgs({
  options: { minutes: { type: "string", default: "10" }, "pause-ms": { type: "string", default: "20" } },
});
const disk = ownDisk();
const endsAt = performance.now() + Number(values.minutes) * 60_000;
const path = join(disk.folder, "agent.db");
const said = { asked: [], decided: [], ran: [], told: [], fault: [], excused: [], sample: [] };
const ranInSurvivor = [];
const announced = new Set();
let [kills, outages, excusedUntil] = [0, 0, 0];

const inbox = createServer(async (request, response) => {
  const body = await json(request).catch(() => undefined);
  const isTaken = body !== undefined && Math.random() < 0.8;
  if (isTaken) announced.add(body.data.id);
  response.writeHead(isTaken ? 204 : 500).end();
});
await once(inbox.listen(0, "127.0.0.1"), "listening");
const webhook = { url: `http://127.0.0.1:${inbox.address().port}`, secret: randomBytes(32).toString("base64") };

function noteFault(text) {
  if (text.includes("answered with status 500")) return;
  // A sink's failures are summed, and so reported later still.
  const isExcused = performance.now() < excusedUntil || text.includes("the disk is full");
  said[isExcused ? "excused" : "fault"].push(text);
}

function startWorker(isSurvivor) {
  const script = fileURLToPath(new URL("library-worker.mjs", import.meta.url));
  const settings = JSON.stringify({ path, pauseMs: values["pause-ms"], budget: BUDGET, webhook });
  const child = spawn(process.execPath, ["--expose-gc", script, settings], {
    stdio: ["pipe", "inherit", "inherit", "pipe"],
  });
  createInterface(child.stdio[3]).on("line", (line) => {
    const [word, ...rest] = line.split(" ");
    if (word === "fault") noteFault(rest.join(" "));
    else if (word !== "sample" || (isSurvivor && performance.now() < endsAt)) said[word].push(rest);
    if (word === "ran" && isSurvivor && rest[2]) ranInSurvivor.push(rest[2]);
  });
  const closed = once(child, "close");
  return {
    rest: () => child.stdin.write("rest\n"),
    async kill() {
      child.kill("SIGKILL");
      const [code, signal] = await closed;
      if (signal === "SIGKILL") kills++;
      else noteFault(`A worker ended by itself, with ${signal ?? code}`);
    },
  };
}

async function killRepeatedly() {
  while (performance.now() < endsAt) {
    const worker = startWorker(false);
    await setTimeout(Math.random() * 10_000);
    await worker.kill();
  }
}

async function fillRepeatedly() {
  while (performance.now() + 2 * FULL_MS < endsAt) {
    await setTimeout(FULL_MS);
    excusedUntil = Infinity;
    disk.fill();
    await setTimeout(FULL_MS * (outages++ % 2 === 0 ? 1 : Math.random()));
    disk.free();
    excusedUntil = performance.now() + AFTERMATH_MS;
  }
}

const progress = setInterval(() => console.log(`${said.ran.length} handlers have run, over ${kills} kills`), 60_000);
const survivor = startWorker(true);
await Promise.all([killRepeatedly(), killRepeatedly(), fillRepeatedly()]);
survivor.rest();

const store = await createSqliteStore({ path });
const hasWork = async () =>
  (await store.approvals.due(Date.now() + 61_000)).some(({ capabilityId }) => capabilityId === "payout");
const giveUpAt = performance.now() + SETTLE_MS;
do await setTimeout(2000);
while ((await hasWork()) && performance.now() < giveUpAt);
await survivor.kill();
clearInterval(progress);
inbox.close();

const approvals = new Map((await store.approvals.list({}, Date.now())).map((approval) => [approval.id, approval]));
const started = new Set();
for await (const { executionId } of store.exportAudit({ type: "capability.started" })) started.add(executionId);
const { problemCount, gaps, dropped, rows } = await store.verifyAudit();
await store.close();

const used = said.ran.map(([, , approvalId]) => approvalId).filter(Boolean);
const wasUsed = new Set(used);
const told = new Set(said.told.map((words) => words.join(" ")));
const payouts = [...approvals.values()].filter(({ capabilityId }) => capabilityId === "payout");
const inState = (...states) => payouts.filter(({ status }) => states.includes(status));
const endOf = ({ status, progress }) => progress?.outcome?.status ?? status;
const isTrue = ({ id, progress: { outcome } }) =>
  outcome?.status === "unknown" || (outcome?.status === "completed" || outcome?.ran === true) === wasUsed.has(id);

const none = (what, count, note) => report(what, count, { atMost: 0, unit: "", note });
const lacking = (what, all, isThere) => none(what, all.filter((each) => !isThere(each)).length, `of ${all.length}`);
none("faults while the disk had room", said.fault.length, said.fault[0] ?? `over ${kills} kills`);
report("failures reported on a full disk", said.excused.length, {
  atLeast: outages,
  unit: "",
  note: `in ${outages} outages`,
});
lacking("acknowledged requests that are lost", said.asked, ([id]) => approvals.has(id));
lacking("acknowledged decisions that are lost", said.decided, ([id]) => approvals.get(id)?.decisions.length === 1);
lacking("handlers that ran with no capability.started", said.ran, ([, executionId]) => started.has(executionId));
lacking("approvals that ran and could run again", used, (id) => approvals.get(id)?.status === "consumed");
none("approvals that ran twice", used.length - wasUsed.size);
lacking("approved requests that never ended", inState("approved", "consumed"), ({ progress }) => progress?.outcome);
lacking("outcomes that are not what happened", inState("consumed"), isTrue);
lacking("outcomes that a living process lost", ranInSurvivor, (id) => endOf(approvals.get(id)) !== "unknown");
lacking("endings that no hook heard of", inState("consumed", "rejected", "expired"), (each) =>
  told.has(`${each.id} ${endOf(each)}`),
);
lacking("requests that were never announced", inState("pending", "approved", "consumed", "rejected"), ({ id }) =>
  announced.has(id),
);
none(
  "problems in the trail, gaps apart",
  problemCount - gaps,
  `of ${rows} rows, with ${dropped} events in ${gaps} gaps`,
);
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
// Up to 16 announcements are sent at once, and their connections are kept for a while.
growth("growth in open descriptors", 2, { atMost: 16, unit: "" });
