// One process of several on a database. Each line that it prints is written before it goes on.
import { writeSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { caller, manager, openStore, runtimeOn } from "./app.mjs";

const [target, job, calls, drainMs = 60_000] = process.argv.slice(2);
const say = (...words) => writeSync(3, `${words.join(" ")}\n`);
const store = await openStore(target, { drainMs: Number(drainMs) });
const runtime = runtimeOn(store, {
  onRun: (input, { executionId, approval }) => say("ran", approval?.id ?? input, executionId),
  onError: (error) => say("reported", error.message),
  audit: { strict: job !== "leave" && job !== "strand", onSinkError: (error) => say("dropped", error.name) },
});
const inLanes = (lanes, work) => Promise.all(Array.from({ length: lanes }, work));

const runnerOptions = () => ({
  async onRun(input, { approval }) {
    say("ran", approval.id);
    if (input % 250 === 0) process.kill(process.pid, "SIGKILL");
    await setTimeout(input % 10);
  },
  approvals: {
    coordinator: store.approvals,
    run: { context: () => ({}), concurrency: 4 },
    notify: [({ id }) => setTimeout(2).then(() => say("announced", id))],
    onOutcome: ({ id, outcome }) => say("told", id, outcome.status),
  },
});

const jobs = {
  async ask() {
    for (let n = 0; n < 20; n++) say("asked", (await runtime.invoke("refund", n, caller)).approval.id);
  },
  async resume() {
    const ids = (await runtime.approvals.list()).map(({ id }) => id).values();
    await inLanes(10, async () => {
      for (const id of ids) {
        const { error } = await runtime.resume(id, { context: {} });
        if (error && error.code !== "APPROVAL_CONSUMED") throw error;
      }
    });
  },
  spend: () =>
    inLanes(5, async () => {
      let result;
      do result = await runtime.invoke("spend", 7, caller);
      while (result.status === "completed");
      if (result.error.code !== "RATE_LIMITED") throw result.error;
    }),
  churn: () =>
    inLanes(4, async () => {
      for (;;) {
        const { id } = (await runtime.invoke("refund", `${process.pid} ${Math.random()}`, caller)).approval;
        say("asked", id);
        await runtime.approvals.decide(id, { status: "approved", approver: manager });
        say("decided", id);
        await runtime.resume(id, { context: {} });
      }
    }),
  /** Runs whatever is approved until it is killed. Every 250th handler is the death of its process. */
  async run() {
    runtimeOn(store, runnerOptions());
    for await (const _ of process.stdin);
  },
  /** Comes some minutes after the others have died, and does what they left. */
  async runLast() {
    await runtimeOn(store, { ...runnerOptions(), now: () => new Date(Date.now() + Number(calls) * 60_000) }).flush();
  },
  /** Ends with neither `flush` nor `close`. */
  async leave() {
    for (let n = 0; n < Number(calls); n++) await runtime.invoke("echo", n, caller);
  },
  /** The same, once the test has had the chance to stop the database. */
  async strand() {
    say("ready");
    for await (const _ of process.stdin);
    await jobs.leave();
    say("left");
  },
};
await jobs[job]();
