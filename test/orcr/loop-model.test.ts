// The durable state of one loop, driven by random steps and compared with a model of a few counters.
import fc from "fast-check";
import { expect, test } from "vitest";
import * as changes from "../../dist/orcr/features/loops/changes.js";
import { nextToStart } from "../../dist/orcr/features/loops/decide.js";
import { LoopRepository } from "../../dist/orcr/features/loops/repository.js";
import { MIGRATIONS } from "../../dist/orcr/server/migrations.js";
import { findHome } from "../../dist/orcr/system/home.js";
import { EventLog } from "../../dist/orcr/system/store/events.js";
import { Store } from "../../dist/orcr/system/store/store.js";

const MINUTE = 60_000;
const home = findHome({ ORCR_HOME: "/nowhere" });
const STEPS = ["tick", "tick", "tick", "request", "finish", "finish", "stop", "pause", "resume", "outage", "sleep"];

function check(cap: number, overlap: string, steps: string[]) {
  const store = new Store(":memory:", MIGRATIONS);
  const events = new EventLog(store);
  let book = new LoopRepository(home, store, events);
  let now = Date.parse("2027-01-01T00:00:10Z");
  let since = now;
  const schedule = { cron: "* * * * *", tz: "UTC" };
  const fixed = { uuid: "u", name: "a", schedule, argv: ["true"], cwd: "/", maxConcurrency: cap, overlap };
  book.saveLoop({ ...fixed, status: "active", nextFireAt: now + 50_000, createdAt: now });
  const loop = () => book.liveNamed("a");
  const started = () => book.openRuns().filter(({ status }) => status !== "pending");
  const model = { paused: false, running: 0, pending: [] as string[], made: 0, overlap: 0, missed: 0 };

  function modelFire() {
    if (model.paused) return;
    const room = model.running + model.pending.length < cap;
    if (room || (overlap === "queue" && !model.pending.includes("schedule"))) {
      model.pending.push("schedule");
      model.made++;
    } else model.overlap++;
  }

  const actions = {
    tick() {
      now += MINUTE;
      modelFire();
    },
    request() {
      changes.requestRun(book, loop(), now);
      model.pending.push("manual");
      model.made++;
    },
    finish() {
      const [run] = started();
      if (!run) return;
      const expected = run.status === "stopping" ? "stopped" : "ok";
      expect(changes.finish(book, run, { code: 0, at: now }).status).toBe(expected);
      model.running--;
    },
    stop() {
      const run = book.openRuns().findLast(({ status }) => status === "pending") ?? started()[0];
      if (run) changes.requestStop(book, run, { as: "stopped", killAt: now }, now);
      model.pending.pop();
    },
    pause() {
      changes.pause(book, loop());
      model.paused = true;
    },
    resume() {
      changes.resume(book, loop(), now);
      model.paused = false;
    },
    outage() {
      now += 3 * MINUTE;
      since = now;
      book = new LoopRepository(home, store, events);
      if (!model.paused) model.missed++;
    },
    /** The machine sleeps and wakes ten seconds after a fire, which is still in time. */
    sleep() {
      now += 90 * MINUTE;
      if (!model.paused) model.missed++;
      modelFire();
    },
  };

  for (const step of steps) {
    actions[step]();
    while (loop().status === "active" && loop().nextFireAt <= now) changes.fire(book, loop(), now, since);
    for (let run = nextToStart(loop(), book.openRuns()); run; run = nextToStart(loop(), book.openRuns())) {
      changes.begin(book, run, {}, now);
    }
    const next = () => model.pending.findIndex((trigger) => trigger === "manual" || !model.paused);
    while (model.running < cap && next() >= 0) model.running += model.pending.splice(next(), 1).length;

    const pending = book.openRuns().flatMap(({ status, trigger }) => (status === "pending" ? trigger : []));
    expect({ running: started().length, pending }).toEqual({ running: model.running, pending: model.pending });
  }

  const log = events.after(0, 10_000);
  const skipped = (why) => log.filter(({ reason }) => reason === why).length;
  const made = log.filter(({ type }) => type === "run.created").map(({ run }) => run);
  expect([made.length, skipped("overlap"), skipped("missed")]).toEqual([model.made, model.overlap, model.missed]);
  const dues = made.filter(({ trigger }) => trigger === "schedule").map(({ due_at }) => due_at);
  expect(new Set(dues).size).toBe(dues.length);
  // The events alone, and the store alone, each give the same open runs.
  const replayed = new Map(log.flatMap(({ run }) => (run ? [[run.id, run]] : [])));
  const open = (runs) => runs.map(({ id, status }) => [id, status]);
  expect(open([...replayed.values()].filter(({ ended_at }) => !ended_at))).toEqual(open(book.openRuns()));
  expect(open(new LoopRepository(home, store, events).openRuns())).toEqual(open(book.openRuns()));

  changes.remove(book, loop(), now);
  expect(book.openRuns()).toHaveLength(model.running);
  store.close();
}

test("a loop keeps to its cap, its overlap rule and its schedule, through pauses and outages", () => {
  const steps = fc.array(fc.constantFrom(...STEPS), { minLength: 10, maxLength: 40 });
  const property = fc.property(fc.integer({ min: 1, max: 3 }), fc.constantFrom("queue", "skip"), steps, check);
  fc.assert(property, { seed: 11, numRuns: 150 });
});
