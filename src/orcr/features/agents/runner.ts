import { rmSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../contract/errors.js";
import type { AgentSession, Listener } from "../../providers/provider.js";
import { envFile, forgetEnv } from "../../system/env-files.js";
import { runAt } from "../../system/timers.js";
import type { Place } from "../../terminals/terminal.js";
import { afterHold } from "./after-hold.js";
import type { Agents } from "./agents.js";
import { nextDeadline } from "./cleanup.js";
import { providerOfAgent } from "./faults.js";
import { prepareLaunch } from "./launch.js";
import { deliverable } from "./lifecycle.js";
import { type AgentRecord, isActive, isAttached, type Pane } from "./record.js";
import { recordSignals } from "./signals.js";
import { TurnWatch } from "./turn-watch.js";

const OVERSLEPT_MS = 10_000;

interface RunnerOptions {
  /** An earlier server promoted the agent. */
  recovered: boolean;
  /** No deadline passes before this time, on the `performance` clock. */
  caughtUpAt: number;
  /** A prompt has been dealt with, so the next may be due. */
  onIdle(): void;
  /** Whether its prompts must wait for now. */
  isHeld(): boolean;
}

/** Drives one agent that holds a slot: makes the world match its stored record, each time that record changes. */
export class Runner {
  session: AgentSession | undefined;
  readonly #started: Promise<void>;
  #stopping: { graceMs: number; done: Promise<void> } | undefined;
  readonly #ended = new AbortController();
  #delivery: Promise<void> | undefined;
  #attended: boolean | undefined;
  #watch: TurnWatch | undefined;
  #deadline: { at: number; cancel(): void } | undefined;

  constructor(
    private readonly agents: Agents,
    private readonly uuid: string,
    private readonly options: RunnerOptions,
  ) {
    // It starts once the fleet has it, or whoever is told of its session could not find that by the agent's id.
    this.#started = Promise.resolve()
      .then(() => this.#start())
      .catch((error) => {
        if (!agents.disk.check()) agents.fail(uuid, { message: messageOf(error) });
      });
  }

  get #record(): AgentRecord {
    return this.agents.roster.get(this.uuid);
  }

  get #provider() {
    return providerOfAgent(this.#record, this.agents.settings.config);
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
    if (record.life.phase === "lost") this.agents.end(this.uuid, "lost", { graceMs: 0 });
    else if (!isActive(record)) this.#stop(record);
    else this.#deliver(record);
  }

  async #start(): Promise<void> {
    const { agents, uuid } = this;
    let { pane } = this.#record;
    if (pane && !pane.launched && this.options.recovered) {
      await this.#close(pane, 0);
      if (isActive(this.#record)) pane = agents.assignPane(uuid);
    }
    if (!pane) return;
    if (!pane.launched && isActive(this.#record)) {
      const spec = await prepareLaunch(agents, uuid, this.#ended.signal);
      await this.#provider.launch(this.#place(pane), spec);
      agents.roster.update(uuid, {
        pane: { ...pane, launched: true },
        ...(isActive(this.#record) && { statusAt: Date.now() }),
      });
    }
    forgetEnv(envFile(agents.home, uuid));
    if (!isActive(this.#record)) return;

    const gate = agents.extensions.find((extension) => extension.gate)?.gate;
    this.session = this.#connect(pane, {
      onSignals: (signals, cursor) => recordSignals(agents, uuid, signals, cursor),
      gate: gate && (async (call) => (await afterHold(agents, uuid)) ?? gate(this.#record, call)),
    });
    for (const extension of agents.extensions) extension.connected?.(this.#record);
    this.react();
  }

  async #screen(): Promise<string | undefined> {
    await this.#started;
    const { pane } = this.#record;
    return pane && this.agents.terminals.get(pane.terminal).screen(pane.id);
  }

  #place({ id, terminal }: Pane): Place {
    return { id, terminal: this.agents.terminals.get(terminal), dir: join(this.agents.home.run, id) };
  }

  #connect(pane: Pane, listener: Pick<Listener, "onSignals" | "gate">): AgentSession {
    const { path } = this.#record;
    const onError = (error: unknown) => this.agents.log.error(`following ${path}`, error);
    return this.#provider.connect(this.#place(pane), { ...listener, cursor: pane.cursor, onError });
  }

  async #close(pane: Pane, graceMs: number): Promise<void> {
    await (this.session ?? this.#connect(pane, { onSignals() {} })).stop({ graceMs });
    rmSync(this.#place(pane).dir, { recursive: true, force: true });
  }

  #deliver({ life, held }: AgentRecord): void {
    const { session, agents } = this;
    const which = deliverable(life);
    if (!session || this.#delivery || which === "none" || held || this.options.isHeld()) return;
    const turn = agents.turns.table.nextToDeliver(this.uuid, { onlySteering: which === "steering" });
    if (!turn) return;

    agents.turns.table.put({ ...turn, state: "delivering" });
    this.#delivery = session
      .deliver({ id: turn.id, text: turn.prompt, raw: turn.raw })
      .catch((error) => {
        if (agents.disk.check()) throw error;
        agents.turns.undelivered(turn.id, messageOf(error));
      })
      .then(() => {
        this.#delivery = undefined;
        this.options.onIdle();
      })
      .catch((error) => agents.log.error(`delivering to agent ${this.uuid}`, error));
  }

  #attend(record: AgentRecord): void {
    if (!this.session || !isActive(record) || this.#attended === isAttached(record)) return;
    this.#attended = isAttached(record);
    this.session.attend(this.#attended);
  }

  #watchTurn({ life: { turn }, heldEnd }: AgentRecord): void {
    if (this.#watch?.turn !== turn) {
      this.#watch?.stop();
      const observer = this.session?.observer;
      this.#watch = turn && observer ? new TurnWatch(this.agents, observer, this.uuid, turn) : undefined;
    }
    if (!heldEnd || !this.session) return;
    // With no screen to look at, the tuning values have nothing to wait for.
    if (this.#watch) this.#watch.hold();
    else queueMicrotask(() => this.#record.heldEnd && this.agents.closeTurn(this.uuid, heldEnd));
  }

  #armDeadline(record: AgentRecord): void {
    const { agents, uuid } = this;
    const deadline = nextDeadline(record, agents.settings.ms("max_starting"));
    if (deadline?.at === this.#deadline?.at) return;
    this.#deadline?.cancel();
    const due = Math.max(deadline?.at ?? 0, Date.now() + this.options.caughtUpAt - performance.now());
    const expire = async () => {
      if (deadline?.cause === "timeout") return agents.end(uuid, "timeout");
      // A program that slept with the machine, or had no room to write, has not had its time.
      if (Date.now() - due > OVERSLEPT_MS || agents.disk.fault)
        return void agents.roster.update(uuid, { statusAt: Date.now() });
      const screen = await this.#screen().catch(() => undefined);
      const limit = agents.settings.config.timings.max_starting;
      const message = `${record.provider} was not ready within timings.max_starting (${limit}).`;
      if (!this.#record.life.ready) agents.fail(uuid, { message, screen });
    };
    this.#deadline = deadline && {
      at: deadline.at,
      cancel: runAt(due, () => {
        expire().catch((error) => agents.log.error(`ending ${record.path} at its deadline`, error));
      }),
    };
  }

  #stop({ path, provider, graceMs = this.agents.settings.tuning(provider).shutdown_grace_ms }: AgentRecord): void {
    const report = (error: unknown) => this.agents.log.error(`stopping ${path}`, error);
    this.#ended.abort();
    if (!this.#stopping) this.#stopping = { graceMs, done: this.#tearDown(report).catch(report) };
    else if (graceMs < this.#stopping.graceMs) {
      this.#stopping.graceMs = graceMs;
      this.session?.stop({ graceMs }).catch(report);
    }
  }

  async #tearDown(report: (error: unknown) => void): Promise<void> {
    const { agents, uuid } = this;
    await this.#started;
    const { pane, life } = this.#record;
    // Whatever goes wrong here, the slot must come free.
    try {
      if (!pane) return;
      const graceMs = this.session && life.exit !== "failed" ? (this.#stopping?.graceMs ?? 0) : 0;
      await this.#close(pane, graceMs);
      for (const extension of agents.extensions) await extension.stopped?.(this.#record);
    } catch (error) {
      report(error);
    } finally {
      forgetEnv(envFile(agents.home, uuid));
      agents.roster.update(uuid, { released: true, tokenHash: undefined, leases: undefined });
    }
  }
}
