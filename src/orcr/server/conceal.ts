// Any caller may list and watch every agent, but what an agent printed or asked for is only for those above it.

import type { Caller } from "../contract/caller.js";
import { descendsFrom } from "../contract/caller.js";
import type { Agent } from "../contract/schemas/agent.js";
import type { Roster } from "../features/agents/roster.js";

/** The keys under which a listing, a snapshot or an event holds agents and tasks. */
const HOLDERS = ["agent", "agents", "snapshot", "result", "targets", "task", "tasks"];
const WITHHELD = "Only the owner and the agents above it are told more.";

function concealAgent(agent: Agent, caller: Caller, roster: Roster): Agent {
  if (agent.uuid === caller.id || !(agent.last_screen || agent.blocked_detail || agent.error)) return agent;
  const record = roster.find(agent.uuid);
  if (record && descendsFrom(record, caller)) return agent;
  const { blocked_detail, error } = agent;
  return {
    ...agent,
    last_screen: null,
    questions: undefined,
    blocked_detail: blocked_detail && WITHHELD,
    error: error && WITHHELD,
  };
}

/** A result or an event, as the caller may see it. */
export function conceal(value: unknown, caller: Caller, roster: Roster): unknown {
  if (caller.kind === "owner" || typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => conceal(item, caller, roster));
  if ("max_attempts" in value) return { ...value, reason: null };
  if ("last_screen" in value) return concealAgent(value as Agent, caller, roster);
  const held = HOLDERS.filter((key) => key in value).map((key) => [
    key,
    conceal(Reflect.get(value, key), caller, roster),
  ]);
  return { ...value, ...Object.fromEntries(held) };
}
