import type { Actor } from "../../../core/index.js";
import type { Caller } from "../../contract/caller.js";
import { scopeOf } from "../../contract/paths.js";
import { realPath } from "../../system/files.js";
import type { AgentRecord } from "./record.js";

export function agentCaller(agent: AgentRecord): Caller {
  const { uuid, path, cwd, dataDir, loopDataDir, permissions, unattended, above } = agent;
  const bounds = { permissions, unattended, folders: [cwd, realPath(dataDir)] };
  return { kind: "agent", id: uuid, path, scope: scopeOf(path), cwd, loopDataDir, above, bounds };
}

export const actorOf = ({ kind, id, path, unproven }: Caller): Actor =>
  kind === "owner" ? { id, kind: "user" } : { id, kind: unproven ? "anonymous" : "automation", displayName: path };
