// The real fleet and store, with simulated programs, against a model that is only a list.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { OWNER } from "../../dist/orcr/contract/caller.js";
import { admit } from "../../dist/orcr/features/agents/admit.js";
import { Agents } from "../../dist/orcr/features/agents/agents.js";
import { findDeadlock } from "../../dist/orcr/features/agents/deadlock.js";
import { Fleet } from "../../dist/orcr/features/agents/fleet.js";
import { viewOf } from "../../dist/orcr/features/agents/record.js";
import { getProvider } from "../../dist/orcr/providers/index.js";
import { readConfig } from "../../dist/orcr/server/configuration.js";
import { MIGRATIONS } from "../../dist/orcr/server/migrations.js";
import { Settings } from "../../dist/orcr/system/config/settings.js";
import { findHome } from "../../dist/orcr/system/home.js";
import { Disk } from "../../dist/orcr/system/store/disk.js";
import { EventLog } from "../../dist/orcr/system/store/events.js";
import { Store } from "../../dist/orcr/system/store/store.js";

const PROVIDERS = ["mock", "claude"];
const TICK = 60_000;

/** Programs that do nothing by themselves. Each keeps its signals, as the real ones do for a server that is away. */
function simulatePrograms() {
  const programs = new Map();
  const flush = (program) => {
    const signals = program.signals.slice(program.read);
    if (!program.listener || signals.length === 0) return;
    program.read = program.signals.length;
    program.listener.onSignals(signals, String(program.read));
  };
  const emit = (id, ...signals) => {
    programs.get(id).signals.push(...signals);
    flush(programs.get(id));
  };
  for (const provider of PROVIDERS.map(getProvider)) {
    vi.spyOn(provider, "locate").mockReturnValue("/bin/true");
    vi.spyOn(provider, "launch").mockImplementation(async ({ id }) => void programs.set(id, { signals: [], got: [] }));
    vi.spyOn(provider, "connect").mockImplementation(({ id }, listener) => {
      const program = Object.assign(programs.get(id), { listener, read: Number(listener.cursor ?? 0) });
      queueMicrotask(() => flush(program));
      return {
        async deliver({ id: delivery, text }) {
          await null;
          program.got.push(text);
          emit(id, { type: "prompt", text, delivery, steered: false });
        },
        observer: { observe: async () => ({ activity: "working", transcriptVersion: "" }) },
        attend() {},
        stop: async () => void programs.delete(id),
      };
    });
  }
  return { programs, emit };
}

class Model {
  agents = [];
  constructor(public caps) {}

  get live() {
    return this.agents.filter(({ phase }) => phase === "live");
  }

  status({ phase, ready, blocked, prompts, answered, quiet }) {
    if (phase !== "live") return phase;
    if (blocked) return "blocked";
    if (!ready) return "starting";
    if (answered < prompts.length) return "working";
    return quiet > 0 ? "parked" : "idle";
  }

  end(agent, exit) {
    if (agent.phase !== "ended") Object.assign(agent, { phase: "ended", exit });
  }

  promote() {
    for (const agent of this.agents) {
      const same = this.live.filter(({ provider }) => provider === agent.provider);
      const room = this.live.length < this.caps.max && same.length < this.caps[agent.provider];
      if (agent.phase === "queued" && room) agent.phase = "live";
    }
  }

  tick() {
    for (const agent of this.live) {
      if (agent.gc === "never" || !["idle", "parked"].includes(this.status(agent))) continue;
      if (++agent.quiet === 2) this.end(agent, "reaped");
    }
  }
}

const cap = fc.integer({ min: 1, max: 4 });
const caps = fc.record({ max: cap, mock: cap, claude: cap });
const gc = fc.constantFrom("auto", "immediate", "never");
const action = (weight, ...types) => ({
  weight,
  arbitrary: fc.record({ type: fc.constantFrom(...types), pick: fc.nat() }),
});
const actions = fc.oneof(
  { weight: 4, arbitrary: fc.record({ type: fc.constant("run"), provider: fc.constantFrom(...PROVIDERS), gc }) },
  { weight: 1, arbitrary: fc.record({ type: fc.constant("reload"), caps }) },
  action(12, "ready", "send", "answer"),
  action(4, "block", "unblock", "tick"),
  action(3, "kill", "crash", "vanish", "restart"),
);

async function play(firstCaps, script, { programs, emit }) {
  const home = findHome({ ORCR_HOME: mkdtempSync(join(tmpdir(), "orcr-model-")) });
  mkdirSync(home.run);
  const timings = { gc_tick: "60s", idle_after: "30s", kill_after: "30s", max_starting: "1000d" };
  const configure = (concurrency) => writeFileSync(home.config, JSON.stringify({ concurrency, timings }));
  const store = new Store(":memory:", MIGRATIONS);
  const log = { info() {}, warn: vi.fn(), error: vi.fn() };
  const model = new Model(firstCaps);
  let agents: Agents;
  let fleet: Fleet;

  async function boot() {
    const now = Date.now();
    vi.clearAllTimers().setSystemTime(now);
    const settings = new Settings(() => readConfig(home, {}));
    agents = new Agents({ home, settings, store, events: new EventLog(store), log, disk: new Disk(home) });
    fleet = new Fleet(agents);
    agents.terminals.get = () => ({ version: async () => "", list: async () => [...programs.keys()] });
    await fleet.start();
  }
  const pick = (n, wanted) => model.agents.filter(wanted).find((_, index, all) => index === n % all.length);
  const inStatus = (n, ...statuses) => pick(n, (agent) => statuses.includes(model.status(agent)));
  const signal = (agent, change, ...signals) => agent && emit(Object.assign(agent, change).uuid, ...signals);
  const ending = (exit, last) => (a) =>
    signal(
      pick(a.pick, ({ phase }) => phase === "live"),
      { phase: "ended", exit },
      last,
    );

  const steps = {
    async run({ provider, gc }) {
      const input = { name: `a${model.agents.length}`, agent: provider, gc, cwd: home.root };
      const { uuid } = await admit(agents, input, { caller: OWNER, env: {} });
      model.agents.push({ uuid, provider, gc, phase: "queued", exit: null, prompts: [], answered: 0, quiet: 0 });
    },
    send(a) {
      const agent = pick(a.pick, ({ phase }) => phase !== "ended");
      if (!agent) return;
      agent.quiet = 0;
      agent.prompts.push(`prompt ${agent.prompts.length}`);
      agents.turns.queue(agent.uuid, { text: agent.prompts.at(-1) });
    },
    answer(a) {
      const agent = inStatus(a.pick, "working");
      if (!agent) return;
      emit(agent.uuid, {
        type: "turn_closed",
        outcome: "completed",
        text: `re: ${agent.prompts[agent.answered++]}`,
        usage: [],
      });
      if (agent.gc === "immediate" && model.status(agent) === "idle") model.end(agent, "completed");
    },
    ready: (a) => signal(inStatus(a.pick, "starting"), { ready: true }, { type: "ready" }),
    block(a) {
      const dialog = { type: "blocked", kind: "question", detail: "", takesPrompts: false };
      signal(inStatus(a.pick, "starting", "working"), { blocked: true }, dialog);
    },
    unblock: (a) => signal(inStatus(a.pick, "blocked"), { blocked: false }, { type: "unblocked" }),
    crash: ending("failed", { type: "exited", code: 1, screen: "" }),
    vanish: ending("lost", { type: "lost" }),
    async kill(a) {
      const agent = pick(a.pick, () => true);
      if (agent) model.end(agent, agent.phase === "queued" ? "canceled" : "killed");
      if (agent) await fleet.kill([agent.uuid]);
    },
    async tick() {
      model.tick();
      await vi.advanceTimersByTimeAsync(TICK);
    },
    reload({ caps }) {
      model.caps = caps;
      configure(caps);
      agents.settings.reload();
    },
    restart: boot,
  };

  try {
    configure(firstCaps);
    await boot();
    for (const next of script) {
      await steps[next.type](next);
      await new Promise(setImmediate);
      model.promote();
      const views = model.agents.map(({ uuid }) => viewOf(agents.roster.table.get(uuid)));
      expect(views.map(({ status, exit_reason }) => [status, exit_reason])).toEqual(
        model.agents.map((agent) => [model.status(agent), agent.exit]),
      );
      expect([...programs.keys()].sort()).toEqual(model.live.map(({ uuid }) => uuid).sort());
      for (const { uuid, prompts, answered, ready } of model.live) {
        expect(programs.get(uuid).got).toEqual(ready ? prompts.slice(0, answered + 1) : []);
      }
    }
    for (const { uuid, prompts, answered } of model.agents) {
      const turns = agents.turns.table.idsNewestFirst(uuid).map((id) => agents.turns.table.get(id));
      expect(turns.reverse().map(({ response }) => response)).toEqual(
        prompts.map((text, i) => (i < answered ? `re: ${text}` : null)),
      );
    }
    expect([...log.error.mock.calls, ...log.warn.mock.calls]).toEqual([]);
  } finally {
    programs.clear();
    store.close();
    rmSync(home.root, { recursive: true });
  }
}

test("the queue and the lifecycle follow the model, through restarts and reloads", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "setInterval", "clearInterval", "Date", "performance"] });
  onTestFinished(() => void vi.useRealTimers().restoreAllMocks());
  const world = simulatePrograms();
  const scripts = fc.array(actions, { minLength: 20, maxLength: 80, size: "max" });
  await fc.assert(
    fc.asyncProperty(caps, scripts, (firstCaps, script) => play(firstCaps, script, world)),
    { seed: 4, numRuns: 80 },
  );
});

test("only a wait that nothing can end is a deadlock, and the newest such wait is the one chosen", () => {
  const holders = new Map(Object.entries({ a: "claude", b: "claude", c: "codex" }));
  const on = (waiter, queued, running = []) => ({ waiter, queued, running });
  const victim = (limits, ...waits) => findDeadlock(waits, holders, limits)?.waiter;
  expect(victim({ max: 3 }, on("a", ["mock"]), on("b", ["mock"]))).toBeUndefined();
  expect(victim({ max: 3 }, on("a", ["mock"]), on("c", ["mock"]), on("b", ["mock"]))).toBe("b");
  expect(victim({ max: 3 }, on("a", ["mock"]), on("b", [], ["a"]), on("c", [], ["b"]))).toBe("a");
  expect(victim({ max: 9, claude: 2 }, on("a", ["claude"]), on("b", ["claude"]))).toBe("b");
  expect(victim({ max: 9, claude: 2 }, on("a", ["claude"]), on("b", [], ["c"]))).toBeUndefined();
});
