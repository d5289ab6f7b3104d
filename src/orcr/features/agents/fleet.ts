import { stateConflict } from "../../contract/errors.js";
import type { AgentSession } from "../../providers/provider.js";
import { Reconciler } from "../../system/reconciler.js";
import { sleep } from "../../system/timers.js";
import type { Agents } from "./agents.js";
import { expireLeases } from "./leases.js";
import { statusOf } from "./lifecycle.js";
import { holdsSlot, isActive } from "./record.js";
import { Runner } from "./runner.js";
import { sweep } from "./sweep.js";
import { Waits } from "./waits.js";

/** After a restart, what agents did meanwhile is read before any clock may end them. */
const CATCH_UP_MS = 1000;
/** A worktree's set-up can take many minutes, and the next server starts it again. */
const STOP_PATIENCE_MS = 15_000;

/** Runs the agents' programs. Callers change the stored agents; the fleet reacts to what has become durable. */
export class Fleet {
  readonly waits: Waits;
  readonly #runners = new Map<string, Runner>();
  readonly #held = new Set<string>();
  readonly #reconciler: Reconciler;
  /** On the `performance` clock. */
  #caughtUpAt = Number.NEGATIVE_INFINITY;
  #gcTimer: NodeJS.Timeout | undefined;
  #promoting = false;

  constructor(private readonly agents: Agents) {
    this.waits = new Waits(agents.roster, agents.turns.table, agents.settings);
    const pass = (changed: string[]) => void this.#react(changed);
    this.#reconciler = new Reconciler({
      doing: "promoting from the queue",
      log: agents.log,
      pass,
      soon: queueMicrotask,
    });
  }

  /** Picks up where the last server left off, and gives what stops the fleet. */
  async start(): Promise<() => Promise<void>> {
    const { roster, settings } = this.agents;
    await sweep(this.agents);
    const survivors = roster.slotHolders();
    if (survivors.length > 0) this.#caughtUpAt = performance.now() + CATCH_UP_MS;
    this.#promoting = true;
    roster.listen((uuid) => this.#reconciler.changed(uuid));
    for (const { uuid } of survivors) this.#run(uuid, { recovered: true });
    const reviewHolds = () => {
      for (const { uuid } of roster.active()) this.#reconciler.changed(uuid);
    };
    this.agents.holds.listen(reviewHolds);
    reviewHolds();
    settings.onReload(() => this.#applySettings());
    this.#applySettings();
    return () => this.#stop();
  }

  /** Lets launches and stops that are under way finish, and leaves the agents running. */
  async #stop(): Promise<void> {
    this.#promoting = false;
    clearInterval(this.#gcTimer);
    const settled = Promise.all([...this.#runners.values()].map((runner) => runner.settled()));
    await Promise.race([settled, sleep(STOP_PATIENCE_MS)]);
  }

  /** Ends the agents together, so that none is promoted into another's slot. Resolves when their processes are gone. */
  async kill(uuids: string[], { force = false } = {}): Promise<void> {
    this.agents.store.transaction(() => {
      for (const uuid of uuids) {
        this.agents.end(uuid, "killed");
        if (force && holdsSlot(this.agents.roster.get(uuid))) this.agents.roster.update(uuid, { graceMs: 0 });
      }
    });
    this.#reconciler.runNow();
    await Promise.all(uuids.map((uuid) => this.#runners.get(uuid)?.settled()));
  }

  /** Cuts the open turn short, or the one whose prompt is being typed. */
  async interrupt(uuid: string): Promise<void> {
    await this.#runners.get(uuid)?.interrupt();
  }

  /** Keeps the agent's prompts waiting, and gives what lets them go on. */
  holdPrompts(uuid: string): () => void {
    this.#held.add(uuid);
    return () => {
      this.#held.delete(uuid);
      this.#reconciler.changed(uuid);
    };
  }

  /** The link to a running agent's program. */
  session(uuid: string): AgentSession | undefined {
    return this.#runners.get(uuid)?.session;
  }

  /** The agent's pane and terminal, once a launch that is under way has finished. */
  async pane(uuid: string) {
    if (isActive(this.agents.roster.get(uuid))) await this.#runners.get(uuid)?.settled();
    const { pane, path, life } = this.agents.roster.get(uuid);
    if (pane && life.phase === "live") return { id: pane.id, terminal: this.agents.terminals.get(pane.terminal) };
    throw stateConflict("no_pane", `${path} is ${statusOf(life)}, so it has no pane.`);
  }

  async screen(uuid: string): Promise<string> {
    const { id, terminal } = await this.pane(uuid);
    return terminal.screen(id);
  }

  #run(uuid: string, { recovered }: { recovered: boolean }): void {
    const onIdle = () => this.#reconciler.changed(uuid);
    this.#runners.set(
      uuid,
      new Runner(this.agents, uuid, {
        recovered,
        caughtUpAt: this.#caughtUpAt,
        onIdle,
        isHeld: () => this.#held.has(uuid),
      }),
    );
  }

  #react(changed: string[]): void {
    for (const uuid of changed) {
      this.agents.applyHolds(uuid);
      const runner = this.#runners.get(uuid);
      if (runner && this.agents.roster.queue.holders.has(uuid))
        this.#guarded(`driving agent ${uuid}`, () => runner.react());
      else this.#runners.delete(uuid);
    }
    this.#promote();
    this.waits.breakDeadlocks();
  }

  #promote(): void {
    while (this.#promoting) {
      const uuid = this.agents.roster.queue.next(this.agents.settings.config.concurrency);
      if (!uuid) return;
      this.agents.assignPane(uuid);
      this.#run(uuid, { recovered: false });
    }
  }

  #applySettings(): void {
    clearInterval(this.#gcTimer);
    const tick = Math.min(this.agents.settings.ms("gc_tick"), 2 ** 31 - 1);
    this.#gcTimer = setInterval(() => this.#guarded("cleaning up", () => this.#collect()), tick);
    for (const uuid of this.#runners.keys()) this.#reconciler.changed(uuid);
    this.#reconciler.start();
  }

  #collect(): void {
    if (performance.now() < this.#caughtUpAt || this.agents.disk.fault) return;
    for (const { uuid } of this.agents.roster.slotHolders()) {
      expireLeases(this.agents, uuid);
      this.agents.tidy(uuid);
    }
  }

  #guarded(doing: string, work: () => void): void {
    try {
      work();
    } catch (error) {
      this.agents.log.error(doing, error);
    }
  }
}
