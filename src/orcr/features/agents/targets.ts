// From what a caller typed to the agents that it means.

import { invalidRequest, OrcrError } from "../../contract/errors.js";
import { hasWildcard, isOnlyUuid, isUuidPrefix, matcher, resolvePattern } from "../../contract/paths.js";
import type { AgentRecord } from "./record.js";
import type { Roster } from "./roster.js";

const SHOWN_CANDIDATES = 5;

function byPrefix(roster: Roster, text: string): AgentRecord | undefined {
  const found = roster.table.byPrefix(text.toLowerCase(), SHOWN_CANDIDATES);
  if (found.length <= 1) return found[0];
  const candidates = found.map(({ uuid, path }) => ({ uuid, path }));
  const shown = candidates.map(({ uuid, path }) => `${uuid} (${path})`).join(", ");
  throw invalidRequest(`"${text}" is the start of several ids, such as ${shown}. Give more of it.`, { candidates });
}

/** One agent: the active one at a path, else the latest that ended there, else the one whose UUID starts so. */
export function resolveTarget(roster: Roster, text: string, scope: string): AgentRecord {
  const maybeId = isUuidPrefix(text);
  const path = isOnlyUuid(text) ? undefined : resolvePattern(text, scope);
  if (path && hasWildcard(path)) throw invalidRequest(`"${text}" is a pattern, but this needs one agent.`);
  const atPath = path ? (roster.activeAt(path) ?? roster.table.latestEnded(path)) : undefined;
  const found = atPath ?? (maybeId ? byPrefix(roster, text) : undefined);
  if (found) return found;
  const hint =
    path && scope && !text.startsWith("/") ? ` Paths are relative to "${scope}" unless they start with /.` : "";
  throw new OrcrError("not_found", `There is no agent "${path ?? text}".${hint}`, { target: text });
}

export function activeMatches(roster: Roster, pattern: string): AgentRecord[] {
  const matches = matcher(pattern);
  return roster.active().filter(({ path }) => matches(path));
}

/** A wait's pattern also matches the bad endings that no wait has reported. */
export const awaitedMatches = (roster: Roster, pattern: string): AgentRecord[] => [
  ...roster.table.unreported(pattern),
  ...activeMatches(roster, pattern),
];

/** Exact targets, and the agents that patterns match, each once. Fails if that is nobody. */
export function resolveTargets(
  roster: Roster,
  texts: string[],
  scope: string,
  matching = activeMatches,
): AgentRecord[] {
  const found = texts.flatMap((text) =>
    hasWildcard(text) ? matching(roster, resolvePattern(text, scope)) : resolveTarget(roster, text, scope),
  );
  if (found.length === 0) {
    const hint = "A pattern passes over those that have ended; see them with: orcr agent ls --all";
    throw new OrcrError("not_found", `No active agent matches ${texts.join(" or ")}. ${hint}`);
  }
  return [...new Map(found.map((record) => [record.uuid, record])).values()];
}
