import type { ExitReason } from "../../contract/agent.js";
import { stateConflict } from "../../contract/errors.js";
import type { AgentSession } from "../../providers/provider.js";
import type { Settings } from "../../system/config/settings.js";
import { envFile, forgetEnv } from "../../system/env-files.js";
import type { Home } from "../../system/home.js";
import type { Log } from "../../system/log.js";
import { Disk } from "../../system/store/disk.js";
import type { EventLog } from "../../system/store/events.js";
import type { Store } from "../../system/store/store.js";
import { Terminals } from "../../terminals/index.js";
import { dueCleanup } from "./cleanup.js";
import type { FleetExtension } from "./extension.js";
import { expireLeases } from "./leases.js";
import { statusOf } from "./lifecycle.js";
import { type AgentRecord, holdsSlot, isActive, type Pane } from "./record.js";
import { Roster } from "./roster.js";
import { Runner } from "./runner.js";
import { sweep } from "./sweep.js";
import { Turns } from "./turns.js";
import { Waits } from "./waits.js";

/** After a restart, what agents did meanwhile is read before any clock may end them. */
const CATCH_UP_MS = 1000;

/** The agents of one home. Callers write to the roster; the fleet reacts to what has become durable there. */
export class Fleet {
  readonly roster: Roster;
  readonly turns: Turns;
  readonly waits: Waits;
  readonly terminals: Terminals;
  readonly disk: Disk;
  readonly extensions: FleetExtension[] = [];
  /** On the `performance` clock. */
  caughtUpAt = Number.NEGATIVE_INFINITY;
  readonly #runners = new Map<string, Runner>();
  readonly #changed = new Set<string>();
  #gcTimer: NodeJS.Timeout | undefined;
  #promoting = false;

  constructor(
    readonly home: Home,
    readonly settings: Settings,
    readonly store: Store,
    readonly events: EventLog,
    readonly log: Log,
  ) {
    this.roster = new Roster(store, events);
    this.disk = new Disk(home);
    this.turns = new Turns(this);
    this.waits = new Waits(this);
    this.terminals = new Terminals(home, settings);
  }

  /** Picks up where the last server left off. */
  async start(): Promise<void> {
    await sweep(this);
    const survivors = this.roster.slotHolders();
    if (survivors.length > 0) this.caughtUpAt = performance.now() + CATCH_UP_MS;
    this.#promoting = true;
    this.roster.listen((uuid) => this.changed(uuid));
    for (const { uuid } of survivors) this.#runners.set(uuid, new Runner(this, uuid, true));
    this.settings.onReload(() => this.#applySettings());
    this.#applySettings();
  }

  /** Lets launches and stops that are under way finish, and leaves the agents running. */
  async stop(): Promise<void> {
    this.#promoting = false;
    clearInterval(this.#gcTimer);
    await Promise.all([...this.#runners.values()].map((runner) => runner.settled()));
  }

  end(uuid: string, reason: ExitReason, patch: Partial<AgentRecord> = {}): void {
    const record = this.roster.get(uuid);
    if (!isActive(record)) return;
    this.store.transaction(() => {
      this.turns.abandon(uuid);
      const released = !holdsSlot(record);
      this.roster.update(uuid, { ...patch, released, heldEnd: undefined }, { type: "ended", reason });
      if (released) this.store.afterCommit(() => forgetEnv(envFile(this.home, uuid)));
    });
    this.log.info(`${record.path} (${uuid}) ended: ${reason}${patch.failure ? `: ${patch.failure.message}` : ""}`);
  }

  fail(uuid: string, failure: AgentRecord["failure"]): void {
    this.end(uuid, "failed", { failure });
  }

  /** Ends the agents together, so that none is promoted into another's slot. Resolves when their processes are gone. */
  async kill(uuids: string[], { force = false } = {}): Promise<void> {
    this.store.transaction(() => {
      for (const uuid of uuids) {
        this.end(uuid, "killed");
        if (force && holdsSlot(this.roster.get(uuid))) this.roster.update(uuid, { graceMs: 0 });
      }
    });
    this.#react();
    await Promise.all(uuids.map((uuid) => this.#runners.get(uuid)?.settled()));
  }

  /** Cuts the open turn short, or the one whose prompt is being typed. */
  async interrupt(uuid: string): Promise<void> {
    await this.#runners.get(uuid)?.interrupt();
  }

  /** Parks or ends the agent if that is due. */
  tidy(uuid: string): void {
    const times = { idleAfterMs: this.settings.ms("idle_after"), killAfterMs: this.settings.ms("kill_after") };
    const due = dueCleanup(this.roster.get(uuid), this.roster.activeChildren(uuid), times, Date.now());
    if (due?.type === "ended") this.end(uuid, due.reason);
    else if (due) this.roster.update(uuid, {}, due);
  }

  /** The link to a running agent's program. */
  session(uuid: string): AgentSession | undefined {
    return this.#runners.get(uuid)?.session;
  }

  /** The agent's pane and terminal, once a launch that is under way has finished. */
  async pane(uuid: string) {
    if (isActive(this.roster.get(uuid))) await this.#runners.get(uuid)?.settled();
    const { pane, path, life } = this.roster.get(uuid);
    if (pane && life.phase === "live") return { id: pane.id, terminal: this.terminals.get(pane.terminal) };
    throw stateConflict("no_pane", `${path} is ${statusOf(life)}, so it has no pane.`);
  }

  async screen(uuid: string): Promise<string> {
    const { id, terminal } = await this.pane(uuid);
    return terminal.screen(id);
  }

  /** Gives the agent its slot, and the name of a pane that no earlier launch has used. */
  assignPane(uuid: string): Pane {
    const launches = this.roster.get(uuid).launches + 1;
    const pane = { id: launches > 1 ? `${uuid}_${launches}` : uuid, terminal: this.terminals.chosen, launched: false };
    const now = Date.now();
    this.roster.update(uuid, { pane, launches, startedAt: now, statusAt: now }, { type: "promoted" });
    return pane;
  }

  changed(uuid: string): void {
    if (this.#changed.size === 0) queueMicrotask(() => this.#react());
    this.#changed.add(uuid);
  }

  #react(): void {
    for (const uuid of this.#changed) {
      this.#changed.delete(uuid);
      const runner = this.#runners.get(uuid);
      if (runner && this.roster.queue.holders.has(uuid)) this.#guarded(`driving agent ${uuid}`, () => runner.react());
      else this.#runners.delete(uuid);
    }
    this.#guarded("promoting from the queue", () => this.#promote());
    this.waits.breakDeadlocks();
  }

  #promote(): void {
    while (this.#promoting) {
      const uuid = this.roster.queue.next(this.settings.config.concurrency);
      if (!uuid) return;
      this.assignPane(uuid);
      this.#runners.set(uuid, new Runner(this, uuid, false));
    }
  }

  #applySettings(): void {
    clearInterval(this.#gcTimer);
    const tick = Math.min(this.settings.ms("gc_tick"), 2 ** 31 - 1);
    this.#gcTimer = setInterval(() => this.#guarded("cleaning up", () => this.#collect()), tick);
    for (const uuid of this.#runners.keys()) this.changed(uuid);
    this.#react();
  }

  #collect(): void {
    if (performance.now() < this.caughtUpAt || this.disk.fault) return;
    for (const { uuid } of this.roster.slotHolders()) {
      expireLeases(this, uuid);
      this.tidy(uuid);
    }
  }

  #guarded(doing: string, work: () => void): void {
    try {
      work();
    } catch (error) {
      this.log.error(doing, error);
    }
  }
}
