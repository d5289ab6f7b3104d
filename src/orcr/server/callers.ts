import type { Caller } from "../contract/caller.js";
import { OWNER } from "../contract/caller.js";
import type { RequestFrame } from "../contract/protocol.js";
import { agentCaller } from "../features/agents/caller.js";
import { isActive } from "../features/agents/record.js";
import { runCaller } from "../features/loops/callers.js";
import { claimedId, hashToken, isForAnotherHome } from "../system/tokens.js";
import { type Origin, originOf } from "./descent.js";
import type { Server } from "./server.js";

const stranger = (unproven: string): Caller => ({ kind: "agent", id: "unknown", path: "", scope: "", unproven });

/** Each knows one kind of token holder. */
const HOLDERS: ((server: Server, id: string, tokenHash: string) => Caller | undefined)[] = [
  ({ fleet }, id, tokenHash) => {
    const record = fleet.roster.find(id);
    return record?.tokenHash === tokenHash && isActive(record) ? agentCaller(record) : undefined;
  },
  ({ loops }, id, tokenHash) => {
    const run = loops.book.run(id);
    return run?.tokenHash === tokenHash ? runCaller(loops.book, run) : undefined;
  },
];

function holderOf(server: Server, token: string): Caller {
  for (const holder of HOLDERS) {
    const caller = holder(server, claimedId(token), hashToken(token));
    if (caller) return caller;
  }
  return stranger("ORCR_TOKEN belongs to no running agent or loop run.");
}

/** A connection's process does not change, and reading its ancestry takes time. */
const origins = new WeakMap<object, Origin>();

/** Only a process that is shown to come from outside every pane and run is the owner. */
export function identify(server: Server, { token, pid }: RequestFrame, connection: object): Caller {
  if (token !== undefined && !isForAnotherHome(server.home, token)) return holderOf(server, token);
  const origin = origins.get(connection) ?? originOf(server.home, pid);
  if (origin.from === "nowhere") return stranger("A request needs a token, or the pid of the process that sends it.");
  origins.set(connection, origin);
  if (origin.from === "outside") return OWNER;
  if (origin.from === "token") return holderOf(server, origin.token);
  const record = server.fleet.roster.find(origin.uuid);
  return record && isActive(record)
    ? agentCaller(record)
    : stranger("This process was left by an agent that has ended.");
}
