import { type Caller, descendsFrom } from "../../contract/caller.js";
import type { Roster } from "./roster.js";

/** Tells whose usage and audit entries a caller may read, by id. A pool reads its own, and those of its agents. */
export function reachOf(caller: Caller, roster: Roster): (id: string) => boolean {
  if (caller.kind === "owner") return () => true;
  const known = new Map([[caller.id, true]]);
  return (id) => {
    if (!known.has(id)) known.set(id, descendsFrom(roster.find(id) ?? {}, caller));
    return known.get(id) === true;
  };
}
