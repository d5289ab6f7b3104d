import { mkdirSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { v7 as uuidv7 } from "uuid";
import { parseDuration } from "../../contract/duration.js";
import { invalidRequest, stateConflict } from "../../contract/errors.js";
import type { RunInput } from "../../contract/methods/agent-control.js";
import { checkName, expandRandom, RESERVED_NAMES, resolvePath } from "../../contract/paths.js";
import type { CallContext } from "../../contract/procedures.js";
import { envFile, forgetEnv, saveEnv } from "../../system/env-files.js";
import { agentDataDir } from "../../system/home.js";
import { withoutMarkers } from "../../system/markers.js";
import type { Agents } from "./agents.js";
import { providerNamed } from "./faults.js";
import { NEW_LIFE } from "./lifecycle.js";
import type { AgentRecord } from "./record.js";
import type { Roster } from "./roster.js";

/** The whole path that a name or a path stands for, with a fresh value for each `{rand}`. */
export function pathAskedFor({ name, path }: Pick<RunInput, "name" | "path">, scope: string): string {
  const asked = name ?? path;
  if (asked === undefined || (name !== undefined && path !== undefined)) {
    throw invalidRequest("Give exactly one of a name (--name) and a path (--path).");
  }
  if (name?.includes("/")) throw invalidRequest(`A name is one segment. Give "${name}" as a path (--path).`);
  const text = expandRandom(asked);
  const chosen = resolvePath(name === undefined ? text : checkName(text), scope);
  const [top = ""] = chosen.split("/");
  if (RESERVED_NAMES.includes(top)) throw invalidRequest(`"${top}" is reserved at the top level.`);
  return chosen;
}

export function choosePath(roster: Roster, input: RunInput, scope: string): string {
  for (;;) {
    const chosen = pathAskedFor(input, scope);
    const holder = roster.activeAt(chosen);
    if (!holder) return chosen;
    if ((input.name ?? input.path)?.includes("{rand}")) continue;
    const message = `An active agent is at "${chosen}". Give --reuse to keep it, choose another name ({rand} gives a fresh one), or run: orcr agent kill /${chosen}`;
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

/** The record of the agent that a request asks for. It stores nothing. */
export function draftRecord(agents: Agents, input: RunInput, { caller, env }: CallContext): AgentRecord {
  const { defaults } = agents.settings.config;
  const provider = providerNamed(input.agent ?? defaults.agent, agents.settings.config);
  const own = defaults.providers[provider.name];
  const general = provider.name === defaults.agent ? defaults : undefined;
  const bin = own?.bin || undefined;
  provider.locate(withoutMarkers(env), bin);

  const uuid = uuidv7();
  const path = choosePath(agents.roster, input, caller.scope);
  const now = Date.now();
  return {
    uuid,
    path,
    provider: provider.name,
    // The caller's own folder comes first, as it does when its bounds are checked.
    cwd: chooseFolder(input.cwd, caller.cwd ?? env.PWD),
    dataDir: agentDataDir(agents.home, { path, uuid }),
    gc: input.gc ?? defaults.gc,
    permissions: input.permissions ?? defaults.permissions,
    unattended: input.unattended || caller.bounds?.unattended,
    parent: caller.kind === "owner" ? undefined : { id: caller.id, path: caller.path },
    loopDataDir: caller.loopDataDir,
    launch: {
      bin,
      // An empty value that the caller gives means the provider's own default.
      model: (input.model ?? (own?.model || general?.model)) || undefined,
      effort: (input.effort ?? (own?.effort || general?.effort)) || undefined,
      args: [...(own?.args ?? []), ...(input.args ?? [])],
      trust: input.trust,
      acp: own && { acp: own.acp, hosts: own.hosts, state: own.state },
    },
    timeoutMs: input.timeout === undefined ? undefined : parseDuration(input.timeout),
    maxTokens: input.maxTokens,
    life: NEW_LIFE,
    order: agents.events.seq + 1,
    launches: 0,
    released: false,
    createdAt: now,
    statusAt: now,
  };
}

/** Checks a request for an agent and queues it, with its first prompt. */
export async function admit(agents: Agents, input: RunInput, context: CallContext): Promise<AgentRecord> {
  await agents.terminals.check();
  return admitNow(agents, input, context);
}

/** As `admit`, for a caller that has checked the terminal. */
export function admitNow(agents: Agents, input: RunInput, context: CallContext): AgentRecord {
  const { roster, store } = agents;
  const earlier = context.requestKey && roster.table.byRequest(context.requestKey);
  if (earlier) return earlier;

  const record = draftRecord(agents, input, context);
  for (const extension of agents.extensions) extension.admit?.(record, input, context);
  const file = envFile(agents.home, record.uuid);
  mkdirSync(record.dataDir, { recursive: true, mode: 0o700 });
  store.transaction(() => {
    store.onRollback(() => forgetEnv(file));
    saveEnv(file, context.env);
    roster.add(record, context.requestKey);
    if (input.prompt !== undefined) agents.turns.queue(record.uuid, { text: input.prompt, raw: input.raw });
  });
  return roster.get(record.uuid);
}
