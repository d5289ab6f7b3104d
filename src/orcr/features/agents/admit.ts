import { mkdirSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { v7 as uuidv7 } from "uuid";
import type { RunInput } from "../../api/agent-run.js";
import type { Caller } from "../../contract/caller.js";
import { parseDuration } from "../../contract/duration.js";
import { invalidRequest, stateConflict } from "../../contract/errors.js";
import { checkName, expandRandom, RESERVED_NAMES, resolvePath } from "../../contract/paths.js";
import type { Env } from "../../contract/protocol.js";
import { envFile, forgetEnv, saveEnv } from "../../system/env-files.js";
import { agentDataDir } from "../../system/home.js";
import { withoutMarkers } from "../../system/markers.js";
import { planWorktree } from "../worktrees/worktree.js";
import { providerNamed } from "./faults.js";
import type { Fleet } from "./fleet.js";
import { NEW_LIFE } from "./lifecycle.js";
import type { AgentRecord } from "./record.js";

export interface Asker {
  caller: Caller;
  env: Env;
  /** The same key gives the same agent again. */
  requestKey?: string;
}

export function choosePath(fleet: Fleet, { name, path }: RunInput, scope: string): string {
  const asked = name ?? path;
  if (asked === undefined || (name !== undefined && path !== undefined)) {
    throw invalidRequest("Give the agent exactly one of a name (--name) and a path (--path).");
  }
  if (name?.includes("/")) throw invalidRequest(`A name is one segment. Give "${name}" as a path (--path).`);
  for (;;) {
    const text = expandRandom(asked);
    const chosen = resolvePath(name === undefined ? text : checkName(text), scope);
    const [top = ""] = chosen.split("/");
    if (RESERVED_NAMES.includes(top)) throw invalidRequest(`"${top}" is reserved at the top level.`);
    const holder = fleet.roster.activeAt(chosen);
    if (!holder) return chosen;
    if (text !== asked) continue;
    const message = `An active agent is at "${chosen}". Choose another name ({rand} gives a fresh one), or run: orcr agent kill /${chosen}`;
    throw stateConflict("path_in_use", message, { path: chosen, uuid: holder.uuid });
  }
}

export function chooseFolder(cwd: string | undefined, callerFolder: string | undefined): string {
  const folder = resolve(callerFolder ?? "/", cwd ?? ".");
  if (callerFolder === undefined && !isAbsolute(cwd ?? "")) throw invalidRequest("Give cwd as an absolute path.");
  try {
    if (statSync(folder).isDirectory()) return realpathSync(folder);
  } catch {}
  throw invalidRequest(`${folder} is not a folder.`);
}

function draftRecord(fleet: Fleet, input: RunInput, { caller, env }: Asker): AgentRecord {
  const { defaults } = fleet.settings.config;
  const provider = providerNamed(input.agent ?? defaults.agent);
  const own = defaults.providers[provider.name];
  const general = provider.name === defaults.agent ? defaults : undefined;
  const bin = own?.bin || undefined;
  provider.locate(withoutMarkers(env), bin);

  const uuid = uuidv7();
  const path = choosePath(fleet, input, caller.scope);
  const now = Date.now();
  return {
    uuid,
    path,
    provider: provider.name,
    // The caller's own folder comes first, as it does when its bounds are checked.
    cwd: chooseFolder(input.cwd, caller.cwd ?? env.PWD),
    dataDir: agentDataDir(fleet.home, { path, uuid }),
    gc: input.gc ?? defaults.gc,
    permissions: input.permissions ?? defaults.permissions,
    parent: caller.kind === "owner" ? undefined : { id: caller.id, path: caller.path },
    loopDataDir: caller.loopDataDir,
    launch: {
      bin,
      // An empty value that the caller gives means the provider's own default.
      model: (input.model ?? (own?.model || general?.model)) || undefined,
      effort: (input.effort ?? (own?.effort || general?.effort)) || undefined,
      args: [...(own?.args ?? []), ...(input.args ?? [])],
      trust: input.trust,
    },
    timeoutMs: input.timeout === undefined ? undefined : parseDuration(input.timeout),
    life: NEW_LIFE,
    order: fleet.events.seq + 1,
    launches: 0,
    released: false,
    createdAt: now,
    statusAt: now,
  };
}

/** Checks a request for an agent and queues it, with its first prompt. */
export async function admit(fleet: Fleet, input: RunInput, asker: Asker): Promise<AgentRecord> {
  const { roster, store } = fleet;
  await fleet.terminals.check();
  const earlier = asker.requestKey && roster.table.byRequest(asker.requestKey);
  if (earlier) return earlier;

  const record = draftRecord(fleet, input, asker);
  if (input.worktree) planWorktree(record, fleet.home, asker.env);
  for (const extension of fleet.extensions) extension.admit?.(record, asker.caller);
  const file = envFile(fleet.home, record.uuid);
  mkdirSync(record.dataDir, { recursive: true, mode: 0o700 });
  store.transaction(() => {
    store.onRollback(() => forgetEnv(file));
    saveEnv(file, asker.env);
    roster.add(record, asker.requestKey);
    if (input.prompt !== undefined) fleet.turns.queue(record.uuid, { text: input.prompt, raw: input.raw });
  });
  return roster.get(record.uuid);
}
