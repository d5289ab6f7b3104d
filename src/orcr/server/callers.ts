import { OrcrError } from "../errors.js";
import type { AgentRecord } from "../fleet/record.js";
import { runCaller } from "../loops/callers.js";
import { scopeOf } from "../paths.js";
import type { RequestFrame } from "../protocol.js";
import type { Server } from "./server.js";
import { claimedId, hashToken, isForAnotherHome } from "./tokens.js";

export interface Caller {
  kind: "owner" | "agent" | "run";
  /** `owner`, an agent's UUID or a run's id. */
  id: string;
  path: string;
  /** What its relative paths start from. */
  scope: string;
  cwd?: string;
  loopDataDir?: string;
}

export const OWNER: Caller = { kind: "owner", id: "owner", path: "", scope: "" };

export function agentCaller({ uuid, path, cwd, loopDataDir }: AgentRecord): Caller {
  return { kind: "agent", id: uuid, path, scope: scopeOf(path), cwd, loopDataDir };
}

/** Each knows one kind of token holder. */
const HOLDERS: ((server: Server, id: string, tokenHash: string) => Caller | undefined)[] = [
  ({ fleet }, id, tokenHash) => {
    const record = fleet.roster.find(id);
    return record?.tokenHash === tokenHash ? agentCaller(record) : undefined;
  },
  ({ loops }, id, tokenHash) => {
    const run = loops.book.run(id);
    return run?.tokenHash === tokenHash ? runCaller(loops.book, run) : undefined;
  },
];

export function identify(server: Server, { token }: RequestFrame): Caller {
  if (token === undefined || isForAnotherHome(server.home, token)) return OWNER;
  for (const holder of HOLDERS) {
    const caller = holder(server, claimedId(token), hashToken(token));
    if (caller) return caller;
  }
  throw new OrcrError("forbidden", "ORCR_TOKEN belongs to no running agent or loop run.");
}
