import type { Signal } from "../../providers/signal.js";
import type { Agents } from "./agents.js";
import { nextTry } from "./outages.js";
import { type AgentRecord, isActive } from "./record.js";
import { delaysEnd } from "./tuning.js";

function exited(
  agents: Agents,
  { uuid, life, heldEnd, provider }: AgentRecord,
  signal: Extract<Signal, { type: "exited" }>,
): void {
  const { code, screen, reason = `${provider} exited with code ${code}.` } = signal;
  const unfinished = !life.ready || life.pending > 0 || (life.turn !== null && !heldEnd);
  if (code === 0 && !unfinished) agents.end(uuid, "completed");
  else agents.fail(uuid, { message: reason, exitCode: code, screen });
}

function record(agents: Agents, agent: AgentRecord, signal: Signal): unknown {
  const { roster, turns } = agents;
  const { uuid } = agent;
  switch (signal.type) {
    case "ready":
    case "unblocked":
    case "subagents":
    case "lost":
      return roster.update(uuid, {}, signal);
    case "session":
      return roster.update(uuid, { sessionId: signal.sessionId, cannotResume: signal.cannotResume });
    case "blocked": {
      const { type, ...block } = signal;
      const retryAt = nextTry(agent, block, agents.settings.ms("retry_after"), Date.now());
      return roster.update(uuid, {}, { type, block: { ...block, retryAt } });
    }
    case "prompt":
      return turns.taken(uuid, signal);
    case "turn_closed": {
      if (agent.life.turn === null) return;
      const end = { state: signal.outcome, text: signal.text };
      const held =
        end.state !== "failed" && end.state !== "refused" && delaysEnd(agents.settings.userTuning(agent.provider));
      return held ? roster.update(uuid, { heldEnd: end }) : agents.closeTurn(uuid, end);
    }
    case "exited":
      return exited(agents, agent, signal);
    case "usage":
      return turns.addUsage(uuid, signal.usage);
    case "tool_call":
      return turns.addCall(uuid, signal);
    case "remark":
      return turns.addRemark(uuid, signal.text);
    case "permission":
    case "permission_answered":
    case "permission_closed":
      return;
  }
}

/** Stores what the signals mean together with the cursor, so that each takes effect exactly once. */
export function recordSignals(agents: Agents, uuid: string, signals: Signal[], cursor: string): void {
  agents.store.transaction(() => {
    for (const signal of signals) {
      if (!isActive(agents.roster.get(uuid))) return;
      for (const extension of agents.extensions) extension.signal?.(agents.roster.get(uuid), signal);
      record(agents, agents.roster.get(uuid), signal);
    }
    const { pane } = agents.roster.get(uuid);
    if (pane) agents.roster.update(uuid, { pane: { ...pane, cursor } });
  });
}
