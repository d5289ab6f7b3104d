import { OrcrError, stateConflict } from "../../contract/errors.js";
import type { Agents } from "../agents/agents.js";
import type { AgentExtension } from "../agents/extension.js";
import type { AgentRecord } from "../agents/record.js";
import { tokensOf } from "../usage/spend.js";

const overrun = ({ path, tokens = 0, maxTokens = Number.POSITIVE_INFINITY }: AgentRecord) =>
  tokens > maxTokens ? `${path} has used ${tokens} tokens, and its --max-tokens is ${maxTokens}.` : undefined;

/** Ends an agent once it has passed its own `maxTokens`, or that of one that it spends for. */
export function tokenCaps(agents: Agents): AgentExtension {
  const { roster, store } = agents;

  function payersOf({ uuid, spendsFor, above = [] }: AgentRecord): AgentRecord[] {
    const ids = [uuid, ...(spendsFor ? [spendsFor] : []), ...above.map(({ id }) => id)];
    return ids.flatMap((id) => roster.find(id) ?? []).filter(({ maxTokens }) => maxTokens !== undefined);
  }

  function enforce(agent: AgentRecord): void {
    const message = payersOf(agent).map(overrun).find(Boolean);
    if (!message) return;
    const spent = payersOf(agent).filter(overrun);
    store.transaction(() => {
      for (const { uuid } of [agent, ...spent]) agents.fail(uuid, { message });
    });
  }

  return {
    signal(agent, signal) {
      if (signal.type !== "usage") return;
      const payers = payersOf(agent);
      for (const { uuid, tokens = 0 } of payers) roster.update(uuid, { tokens: tokens + tokensOf(signal.usage) });
      // After the rest of the batch, so that an answer that has been paid for is kept.
      if (payers.length > 0) store.afterCommit(() => enforce(agent));
    },
    connected: enforce,
    readmit(agent, caller) {
      if (caller.kind !== "owner" && agent.maxTokens !== roster.get(agent.uuid).maxTokens) {
        throw new OrcrError("forbidden", "Only the owner may change --max-tokens.", { reason: "owner_only" });
      }
      const message = overrun(agent);
      if (message) throw stateConflict("max_tokens", `${message} It goes on only with a higher one.`);
    },
  };
}
