// A worker speaks to its own server as its pool: a caller with the bounds that this machine's owner has set.
import { resolve } from "node:path";
import type { ApprovalRecord } from "../../core/index.js";
import type { Context } from "../api/base.js";
import { OrcrError } from "../errors.js";
import { expandHome } from "../home.js";
import { realPath } from "../permissions/files.js";
import { poolCallerId } from "../pool/membership.js";
import type { RequestFrame } from "../protocol.js";
import type { Caller } from "../server/callers.js";
import type { Server } from "../server/server.js";
import { descendsFrom } from "./bounds.js";

/** `folder` is where the worker was started. */
export function rootsOf({ settings }: Server, folder: string): string[] {
  const { roots } = settings.config.worker;
  return (roots.length > 0 ? roots : ["."]).map((root) => realPath(resolve(folder, expandHome(root, process.env))));
}

export function poolCaller(
  server: Server,
  sender: Caller,
  { name, folder }: NonNullable<RequestFrame["pool"]>,
): Caller {
  if (sender.kind !== "owner")
    throw new OrcrError("forbidden", "Only the owner may run a worker.", { reason: "owner_only" });
  const id = poolCallerId(name);
  const folders = rootsOf(server, folder);
  const bounds = { permissions: server.settings.config.worker.max_permissions, folders };
  return { kind: "pool", id, path: id, scope: "", cwd: folders[0], bounds };
}

/** A pool sees, and so decides, only what its own agents and their descendants ask for. */
export function seesApproval({ server, caller }: Context, { actor }: ApprovalRecord): boolean {
  if (caller.kind !== "pool") return true;
  const asker = server.fleet.roster.find(actor.id);
  return asker !== undefined && descendsFrom(asker, caller);
}
