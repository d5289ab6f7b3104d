import { rmSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../contract/errors.js";
import type { AgentSession, Listener } from "../../providers/provider.js";
import { envFile, forgetEnv } from "../../system/env-files.js";
import { runAt } from "../../system/timers.js";
import type { Place } from "../../terminals/terminal.js";
import { nextDeadline } from "./cleanup.js";
import { providerNamed } from "./faults.js";
import type { Fleet } from "./fleet.js";
import { prepareLaunch } from "./launch.js";
import { deliverable } from "./lifecycle.js";
import { type AgentRecord, isActive, isAttached, type Pane } from "./record.js";
import { recordSignals } from "./signals.js";
import { TurnWatch } from "./turn-watch.js";

const OVERSLEPT_MS = 10_000;

/** Drives one agent that holds a slot: makes the world match its stored record, each time that record changes. */
export class Runner {
  session: AgentSession | undefined;
  readonly #started: Promise<void>;
  #stopping: { graceMs: number; done: Promise<void> } | undefined;
  #delivery: Promise<void> | undefined;
  #attended: boolean | undefined;
  #watch: TurnWatch | undefined;
  #deadline: { at: number; cancel(): void } | undefined;

  /** `recovered` says that an earlier server promoted it. */
  constructor(
    private readonly fleet: Fleet,
    private readonly uuid: string,
    recovered: boolean,
  ) {
    // It starts once the fleet has it, or whoever is told of its session could not find that by the agent's id.
    this.#started = Promise.resolve()
      .then(() => this.#start(recovered))
      .catch((error) => {
        if (!fleet.disk.check()) fleet.fail(uuid, { message: messageOf(error) });
      });
  }

  get #record(): AgentRecord {
    return this.fleet.roster.get(this.uuid);
  }

  /** Resolves when no launch or stop is under way. */
  async settled(): Promise<void> {
    await this.#started;
    await this.#stopping?.done;
  }

  async interrupt(): Promise<void> {
    const { turn, block } = this.#record.life;
    if (turn === null && !block) await this.#delivery;
    await this.session?.interrupt();
  }

  react(): void {
    const record = this.#record;
    this.#armDeadline(record);
    this.#watchTurn(record);
    this.#attend(record);
    if (record.life.phase === "lost") this.fleet.end(this.uuid, "lost", { graceMs: 0 });
    else if (!isActive(record)) this.#stop(record);
    else this.#deliver(record);
  }

  async #start(recovered: boolean): Promise<void> {
    const { fleet, uuid } = this;
    let { pane } = this.#record;
    if (pane && !pane.launched && recovered) {
      await this.#close(pane, 0);
      if (isActive(this.#record)) pane = fleet.assignPane(uuid);
    }
    if (!pane) return;
    if (!pane.launched && isActive(this.#record)) {
      const spec = await prepareLaunch(fleet, uuid);
      await providerNamed(this.#record.provider).launch(this.#place(pane), spec);
      fleet.roster.update(uuid, { pane: { ...pane, launched: true } });
    }
    forgetEnv(envFile(fleet.home, uuid));
    if (!isActive(this.#record)) return;

    const gatekeeper = fleet.extensions.find((extension) => extension.gate);
    this.session = this.#connect(pane, {
      onSignals: (signals, cursor) => recordSignals(fleet, uuid, signals, cursor),
      gate: gatekeeper && ((...call) => gatekeeper.gate?.(this.#record, ...call)),
    });
    for (const extension of fleet.extensions) extension.connected?.(this.#record);
    this.react();
  }

  #place({ id, terminal }: Pane): Place {
    return { id, terminal: this.fleet.terminals.get(terminal), dir: join(this.fleet.home.run, id) };
  }

  #connect(pane: Pane, listener: Pick<Listener, "onSignals" | "gate">): AgentSession {
    const { path, provider } = this.#record;
    const onError = (error: unknown) => this.fleet.log.error(`following ${path}`, error);
    return providerNamed(provider).connect(this.#place(pane), { ...listener, cursor: pane.cursor, onError });
  }

  async #close(pane: Pane, graceMs: number): Promise<void> {
    await (this.session ?? this.#connect(pane, { onSignals() {} })).stop({ graceMs });
    rmSync(this.#place(pane).dir, { recursive: true, force: true });
  }

  #deliver({ life }: AgentRecord): void {
    const { session, fleet } = this;
    const which = deliverable(life);
    if (!session || this.#delivery || which === "none") return;
    const turn = fleet.turns.table.nextToDeliver(this.uuid, { onlySteering: which === "steering" });
    if (!turn) return;

    fleet.turns.table.put({ ...turn, state: "delivering" });
    this.#delivery = session
      .deliver({ id: turn.id, text: turn.prompt, raw: turn.raw })
      .catch((error) => {
        if (fleet.disk.check()) throw error;
        fleet.turns.undelivered(turn.id, messageOf(error));
      })
      .then(() => {
        this.#delivery = undefined;
        fleet.changed(this.uuid);
      })
      .catch((error) => fleet.log.error(`delivering to agent ${this.uuid}`, error));
  }

  #attend(record: AgentRecord): void {
    if (!this.session || !isActive(record) || this.#attended === isAttached(record)) return;
    this.#attended = isAttached(record);
    this.session.attend(this.#attended);
  }

  #watchTurn({ life: { turn }, heldEnd }: AgentRecord): void {
    if (this.#watch?.turn !== turn) {
      this.#watch?.stop();
      this.#watch = turn && this.session ? new TurnWatch(this.fleet, this.session, this.uuid, turn) : undefined;
    }
    if (heldEnd) this.#watch?.hold();
  }

  #armDeadline(record: AgentRecord): void {
    const { fleet, uuid } = this;
    const deadline = nextDeadline(record, fleet.settings.ms("max_starting"));
    if (deadline?.at === this.#deadline?.at) return;
    this.#deadline?.cancel();
    const due = Math.max(deadline?.at ?? 0, Date.now() + fleet.caughtUpAt - performance.now());
    const expire = async () => {
      if (deadline?.cause === "timeout") return fleet.end(uuid, "timeout");
      // A program that slept with the machine, or had no room to write, has not had its time.
      if (Date.now() - due > OVERSLEPT_MS || fleet.disk.fault)
        return void fleet.roster.update(uuid, { statusAt: Date.now() });
      const screen = await fleet.screen(uuid).catch(() => undefined);
      const limit = fleet.settings.config.timings.max_starting;
      const message = `${record.provider} was not ready within timings.max_starting (${limit}).`;
      if (!this.#record.life.ready) fleet.fail(uuid, { message, screen });
    };
    this.#deadline = deadline && {
      at: deadline.at,
      cancel: runAt(due, () => {
        expire().catch((error) => fleet.log.error(`ending ${record.path} at its deadline`, error));
      }),
    };
  }

  #stop({ path, provider, graceMs = this.fleet.settings.tuning(provider).shutdown_grace_ms }: AgentRecord): void {
    const report = (error: unknown) => this.fleet.log.error(`stopping ${path}`, error);
    if (!this.#stopping) this.#stopping = { graceMs, done: this.#tearDown(report).catch(report) };
    else if (graceMs < this.#stopping.graceMs) {
      this.#stopping.graceMs = graceMs;
      this.session?.stop({ graceMs }).catch(report);
    }
  }

  async #tearDown(report: (error: unknown) => void): Promise<void> {
    const { fleet, uuid } = this;
    await this.#started;
    const { pane, life } = this.#record;
    // Whatever goes wrong here, the slot must come free.
    try {
      if (!pane) return;
      const graceMs = this.session && life.exit !== "failed" ? (this.#stopping?.graceMs ?? 0) : 0;
      await this.#close(pane, graceMs);
      for (const extension of fleet.extensions) await extension.stopped?.(this.#record);
    } catch (error) {
      report(error);
    } finally {
      forgetEnv(envFile(fleet.home, uuid));
      fleet.roster.update(uuid, { released: true, tokenHash: undefined, leases: undefined });
    }
  }
}
