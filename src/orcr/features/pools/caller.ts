// A worker speaks to its own server as its pool: a caller with the bounds that this machine's owner has set.

import { resolve } from "node:path";
import type { Caller } from "../../contract/caller.js";
import { poolCallerId } from "../../contract/caller.js";
import { invalidRequest, OrcrError } from "../../contract/errors.js";
import type { Env, RequestFrame } from "../../contract/protocol.js";
import type { Settings } from "../../system/config/settings.js";
import { isWithin, realPath } from "../../system/files.js";
import type { Home } from "../../system/home.js";
import { expandHome } from "../../system/home.js";

/** `folder` is where the worker was started. */
export function rootsOf(settings: Settings, folder: string): string[] {
  const { roots } = settings.config.worker;
  return (roots.length > 0 ? roots : ["."]).map((root) => realPath(resolve(folder, expandHome(root, process.env))));
}

/** A service manager starts its programs in `/` or the user's home, which nobody means to hand to a pool. */
export function assertNarrowDefault(home: Home, settings: Settings, folder: string, env: Env): void {
  if (settings.config.worker.roots.length > 0 || !isWithin(realPath(folder), realPath(expandHome("~", env)))) return;
  throw invalidRequest(
    `A worker in ${folder} would open your whole home folder to the pool. Start it in a project's folder, or set worker.roots in ${home.config}.`,
  );
}

export function poolCaller(
  settings: Settings,
  sender: Caller,
  { name, folder }: NonNullable<RequestFrame["pool"]>,
): Caller {
  if (sender.kind !== "owner")
    throw new OrcrError("forbidden", "Only the owner may run a worker.", { reason: "owner_only" });
  const id = poolCallerId(name);
  const folders = rootsOf(settings, folder);
  const bounds = { permissions: settings.config.worker.max_permissions, folders };
  return { kind: "pool", id, path: id, scope: "", cwd: folders[0], bounds };
}
