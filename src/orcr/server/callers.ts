import type { Caller } from "../contract/caller.js";
import { OWNER } from "../contract/caller.js";
import type { RequestFrame } from "../contract/protocol.js";
import { agentCaller } from "../features/agents/caller.js";
import { isActive } from "../features/agents/record.js";
import type { Roster } from "../features/agents/roster.js";
import { runCaller } from "../features/loops/callers.js";
import type { LoopRepository } from "../features/loops/repository.js";
import type { Home } from "../system/home.js";
import { claimedId, hashToken, isForAnotherHome } from "../system/tokens.js";
import type { Origin } from "./descent.js";
import { originOf } from "./descent.js";

const stranger = (unproven: string): Caller => ({ kind: "agent", id: "unknown", path: "", scope: "", unproven });

/** Makes the function that says who sent a request. */
export function identifier({ home, roster, repository }: { home: Home; roster: Roster; repository: LoopRepository }) {
  /** A connection's process does not change, and reading its ancestry takes time. */
  const origins = new WeakMap<object, Origin>();

  function holderOf(token: string): Caller {
    const [id, tokenHash] = [claimedId(token), hashToken(token)];
    const agent = roster.find(id);
    if (agent?.tokenHash === tokenHash && isActive(agent)) return agentCaller(agent);
    const run = repository.run(id);
    if (run?.tokenHash === tokenHash) return runCaller(repository, run);
    return stranger("ORCR_TOKEN belongs to no running agent or loop run.");
  }

  // Only a process that is shown to come from outside every pane and run is the owner.
  return ({ token, pid }: RequestFrame, connection: object): Caller => {
    if (token !== undefined && !isForAnotherHome(home, token)) return holderOf(token);
    const origin = origins.get(connection) ?? originOf(home, pid);
    if (origin.from === "nowhere") return stranger("A request needs a token, or the pid of the process that sends it.");
    origins.set(connection, origin);
    if (origin.from === "outside") return OWNER;
    if (origin.from === "token") return holderOf(origin.token);
    const record = roster.find(origin.uuid);
    return record && isActive(record)
      ? agentCaller(record)
      : stranger("This process was left by an agent that has ended.");
  };
}
