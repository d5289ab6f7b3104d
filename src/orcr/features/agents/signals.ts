import type { Signal } from "../../providers/signal.js";
import type { Fleet } from "./fleet.js";
import { type AgentRecord, isActive } from "./record.js";
import { delaysEnd } from "./tuning.js";

function exited(fleet: Fleet, { uuid, life, heldEnd, provider }: AgentRecord, code: number, screen: string): void {
  const unfinished = !life.ready || life.pending > 0 || (life.turn !== null && !heldEnd);
  if (code === 0 && !unfinished) fleet.end(uuid, "completed");
  else fleet.fail(uuid, { message: `${provider} exited with code ${code}.`, exitCode: code, screen });
}

function record(fleet: Fleet, agent: AgentRecord, signal: Signal): unknown {
  const { roster, turns } = fleet;
  const { uuid } = agent;
  switch (signal.type) {
    case "ready":
    case "unblocked":
    case "subagents":
    case "lost":
      return roster.update(uuid, {}, signal);
    case "session":
      return roster.update(uuid, { sessionId: signal.sessionId });
    case "blocked": {
      const { kind, detail, takesPrompts } = signal;
      return roster.update(uuid, {}, { type: "blocked", block: { kind, detail, takesPrompts } });
    }
    case "prompt":
      return turns.taken(uuid, signal);
    case "turn_closed": {
      if (agent.life.turn === null) return;
      const end = { state: signal.outcome, text: signal.text, usage: signal.usage };
      const held = end.state !== "failed" && delaysEnd(fleet.settings.userTuning(agent.provider));
      return held ? roster.update(uuid, { heldEnd: end }) : turns.close(uuid, end);
    }
    case "exited":
      return exited(fleet, agent, signal.code, signal.screen);
    case "permission":
    case "permission_closed":
      return;
  }
}

/** Stores what the signals mean together with the cursor, so that each takes effect exactly once. */
export function recordSignals(fleet: Fleet, uuid: string, signals: Signal[], cursor: string): void {
  fleet.store.transaction(() => {
    for (const signal of signals) {
      if (!isActive(fleet.roster.get(uuid))) return;
      for (const extension of fleet.extensions) extension.signal?.(fleet.roster.get(uuid), signal);
      record(fleet, fleet.roster.get(uuid), signal);
    }
    const { pane } = fleet.roster.get(uuid);
    if (pane) fleet.roster.update(uuid, { pane: { ...pane, cursor } });
  });
}
