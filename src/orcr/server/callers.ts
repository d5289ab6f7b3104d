import type { Actor } from "../../core/index.js";
import type { Ancestor, Bounds } from "../callers/bounds.js";
import { type Origin, originOf } from "../callers/descent.js";
import { type AgentRecord, isActive } from "../fleet/record.js";
import { runCaller } from "../loops/callers.js";
import { scopeOf } from "../paths.js";
import { realPath } from "../permissions/files.js";
import type { RequestFrame } from "../protocol.js";
import type { Server } from "./server.js";
import { claimedId, hashToken, isForAnotherHome } from "./tokens.js";

export interface Caller {
  kind: "owner" | "agent" | "run" | "pool";
  /** `owner`, an agent's UUID, a run's id or `pool:<name>`. */
  id: string;
  path: string;
  /** What its relative paths start from. */
  scope: string;
  cwd?: string;
  loopDataDir?: string;
  /** The agents and runs that an agent descends from. */
  above?: Ancestor[];
  /** The owner has none, nor have the runs of the owner's loops. */
  bounds?: Bounds;
  /** Set for a caller that could be anyone: it says why. */
  unproven?: string;
}

export const OWNER: Caller = { kind: "owner", id: "owner", path: "", scope: "" };

export function agentCaller({ uuid, path, cwd, dataDir, loopDataDir, permissions, above }: AgentRecord): Caller {
  const bounds = { permissions, folders: [cwd, realPath(dataDir)] };
  return { kind: "agent", id: uuid, path, scope: scopeOf(path), cwd, loopDataDir, above, bounds };
}

const stranger = (unproven: string): Caller => ({ kind: "agent", id: "unknown", path: "", scope: "", unproven });

export const actorOf = ({ kind, id, path, unproven }: Caller): Actor =>
  kind === "owner" ? { id, kind: "user" } : { id, kind: unproven ? "anonymous" : "automation", displayName: path };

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
