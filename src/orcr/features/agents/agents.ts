import type { ExitReason } from "../../contract/agent.js";
import { endedBadly, GOOD_REASONS } from "../../contract/agent.js";
import type { Settings } from "../../system/config/settings.js";
import { envFile, forgetEnv } from "../../system/env-files.js";
import type { Home } from "../../system/home.js";
import type { Log } from "../../system/log.js";
import type { Disk } from "../../system/store/disk.js";
import type { EventLog } from "../../system/store/events.js";
import type { Store } from "../../system/store/store.js";
import { Terminals } from "../../terminals/index.js";
import { dueCleanup, quietSince } from "./cleanup.js";
import type { AgentExtension } from "./extension.js";
import { Holds } from "./holds.js";
import { noAnswer } from "./no-answer.js";
import type { AgentRecord, Pane, TurnEnd } from "./record.js";
import { holdsSlot, isActive, viewOf } from "./record.js";
import { Roster } from "./roster.js";
import { Turns } from "./turns.js";
export interface AgentDependencies {
  home: Home;
  settings: Settings;
  store: Store;
  events: EventLog;
  log: Log;
  disk: Disk;
}

/** The agents of one home as they are stored, and the changes that can be made to them. It touches no process. */
export class Agents {
  readonly home: Home;
  readonly settings: Settings;
  readonly store: Store;
  readonly events: EventLog;
  readonly log: Log;
  readonly disk: Disk;
  readonly roster: Roster;
  readonly turns: Turns;
  readonly terminals: Terminals;
  readonly holds = new Holds();
  readonly extensions: AgentExtension[] = [];

  constructor({ home, settings, store, events, log, disk }: AgentDependencies) {
    this.home = home;
    this.settings = settings;
    this.store = store;
    this.events = events;
    this.log = log;
    this.disk = disk;
    this.roster = new Roster(store, events);
    this.turns = new Turns(store, events, this.roster);
    this.terminals = new Terminals(home, settings);
  }

  end(uuid: string, reason: ExitReason, patch: Partial<AgentRecord> = {}): void {
    const record = this.roster.get(uuid);
    if (!isActive(record)) return;
    this.store.transaction(() => {
      this.turns.abandon(uuid);
      const released = !holdsSlot(record);
      const unanswered = GOOD_REASONS.includes(reason) ? this.turns.table.unanswered(uuid) : undefined;
      const failure = unanswered && { message: record.life.block?.detail ?? noAnswer(record.path, unanswered) };
      const after = this.roster.update(
        uuid,
        { failure, ...patch, released, heldEnd: undefined },
        { type: "ended", reason },
      );
      if (endedBadly(viewOf(after))) this.roster.table.markUnreported(record);
      if (released) this.store.afterCommit(() => forgetEnv(envFile(this.home, uuid)));
    });
    this.log.info(`${record.path} (${uuid}) ended: ${reason}${patch.failure ? `: ${patch.failure.message}` : ""}`);
  }

  fail(uuid: string, failure: AgentRecord["failure"]): void {
    this.end(uuid, "failed", { failure });
  }

  closeTurn(uuid: string, end: TurnEnd): void {
    this.store.transaction(() => {
      this.turns.close(uuid, end);
      this.tidy(uuid);
    });
  }

  /** Parks or ends the agent if that is due. */
  tidy(uuid: string): void {
    const times = { idleAfterMs: this.settings.ms("idle_after"), killAfterMs: this.settings.ms("kill_after") };
    const now = Date.now();
    let record = this.roster.get(uuid);
    // The clock has been set back, and the agent would otherwise stay until it had caught up.
    if (quietSince(record) > now) record = this.roster.update(uuid, { statusAt: now, detachedAt: undefined });
    const due = dueCleanup(record, this.roster.activeChildren(uuid), times, now);
    if (due?.type === "ended") this.end(uuid, due.reason);
    else if (due) this.roster.update(uuid, {}, due);
  }

  /** Stores why the agent's work waits, or that it does not. */
  applyHolds(uuid: string): void {
    const record = this.roster.find(uuid);
    if (!record || !isActive(record)) return;
    const held = this.holds.reasonFor({ ...record, queued: record.life.phase === "queued" });
    if (held !== record.held) this.roster.update(uuid, { held });
  }

  /** Gives the agent its slot, and the name of a pane that no earlier launch has used. */
  assignPane(uuid: string): Pane {
    const launches = this.roster.get(uuid).launches + 1;
    const pane = { id: launches > 1 ? `${uuid}_${launches}` : uuid, terminal: this.terminals.chosen, launched: false };
    const now = Date.now();
    this.roster.update(uuid, { pane, launches, startedAt: now, statusAt: now }, { type: "promoted" });
    return pane;
  }
}
