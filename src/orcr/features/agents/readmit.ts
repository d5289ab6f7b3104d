import { mkdirSync } from "node:fs";
import { stateConflict } from "../../contract/errors.js";
import type { Params } from "../../contract/index.js";
import type { CallContext } from "../../contract/procedures.js";
import { envFile, forgetEnv, saveEnv } from "../../system/env-files.js";
import { withoutMarkers } from "../../system/markers.js";
import type { Agents } from "./agents.js";
import { providerOfAgent } from "./faults.js";
import { NEW_LIFE } from "./lifecycle.js";
import type { AgentRecord } from "./record.js";
import { isActive } from "./record.js";

function assertResumable(agents: Agents, record: AgentRecord, { caller, env }: CallContext): void {
  const { path, uuid, launch } = record;
  if (isActive(record))
    throw stateConflict("agent_active", `${path} has not ended. Give it a prompt with: orcr agent send`);
  if (!record.sessionId)
    throw stateConflict("no_conversation", `${path} ended before it had a conversation.`, { uuid });
  const holder = agents.roster.activeAt(path);
  if (holder)
    throw stateConflict("path_in_use", `Another agent is now active at "${path}".`, { path, uuid: holder.uuid });
  for (const extension of agents.extensions) extension.readmit?.(record, caller);
  providerOfAgent(record, agents.settings.config).locate(withoutMarkers(env), launch.bin);
}

/** Queues an ended agent again, with its conversation. */
export function readmit(agents: Agents, record: AgentRecord, input: Params<"agent.resume">, context: CallContext) {
  const { home, store, events, roster, turns } = agents;
  const { uuid } = record;
  const maxTokens = input.maxTokens ?? record.maxTokens;
  assertResumable(agents, { ...record, maxTokens }, context);
  mkdirSync(record.dataDir, { recursive: true, mode: 0o700 });
  store.transaction(() => {
    store.onRollback(() => forgetEnv(envFile(home, uuid)));
    saveEnv(envFile(home, uuid), context.env);
    roster.update(uuid, {
      life: NEW_LIFE,
      released: false,
      maxTokens,
      // What is said to it from here on is no business of a pool that started it.
      above: record.above?.filter(({ kind }) => kind !== "pool"),
      order: events.seq + 1,
      gc: input.gc ?? (record.gc === "immediate" ? "auto" : record.gc),
      launch: { ...record.launch, resume: record.cannotResume ? undefined : record.sessionId },
      ...{ pane: undefined, failure: undefined, graceMs: undefined, startedAt: undefined },
      ...{ asking: undefined, approvalId: undefined, tries: undefined },
    });
    if (input.prompt !== undefined) turns.queue(uuid, { text: input.prompt });
  });
  return roster.get(uuid);
}
