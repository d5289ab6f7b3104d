import { mkdirSync } from "node:fs";
import { z } from "zod";
import { GC_MODES } from "../contract/agent.js";
import { stateConflict } from "../contract/errors.js";
import { agent } from "../contract/schemas/agent.js";
import { prompt, target } from "../contract/schemas/fields.js";
import { providerNamed } from "../features/agents/faults.js";
import { NEW_LIFE } from "../features/agents/lifecycle.js";
import { type AgentRecord, isActive, viewOf } from "../features/agents/record.js";
import { readmitUnderLoop } from "../features/loops/names.js";
import { envFile, forgetEnv, saveEnv } from "../system/env-files.js";
import { withoutMarkers } from "../system/markers.js";
import { type Context, FOR_MODELS, findTarget, procedure, WRITES } from "./base.js";

function assertResumable(record: AgentRecord, { server, caller, env }: Context): void {
  const { path, uuid, provider, launch } = record;
  if (isActive(record))
    throw stateConflict("agent_active", `${path} has not ended. Give it a prompt with: orcr agent send`);
  if (!record.sessionId)
    throw stateConflict("no_conversation", `${path} ended before it had a conversation.`, { uuid });
  const holder = server.fleet.roster.activeAt(path);
  if (holder)
    throw stateConflict("path_in_use", `Another agent is now active at "${path}".`, { path, uuid: holder.uuid });
  readmitUnderLoop(server.loops.book, record, caller);
  providerNamed(provider).locate(withoutMarkers(env), launch.bin);
}

export const resume = procedure("Bring an ended agent back with its conversation, folder and permissions.", {
  ...WRITES,
  ...FOR_MODELS,
})
  .input(
    z.strictObject({
      target,
      prompt: prompt.optional(),
      gc: z.enum(GC_MODES).optional().describe("Default: what it had, but auto in place of immediate"),
    }),
  )
  .output(z.object({ agent }))
  .handler(async ({ input, context }) => {
    const { fleet, store, events, home } = context.server;
    const found = findTarget(context, input.target);
    const { uuid } = found;
    await fleet.terminals.check();
    // Its processes may still be on their way out.
    if (!isActive(fleet.roster.get(uuid))) await fleet.kill([uuid]);
    const record = fleet.roster.get(uuid);
    assertResumable(record, context);
    mkdirSync(record.dataDir, { recursive: true, mode: 0o700 });
    store.transaction(() => {
      store.onRollback(() => forgetEnv(envFile(home, uuid)));
      saveEnv(envFile(home, uuid), context.env);
      fleet.roster.update(uuid, {
        life: NEW_LIFE,
        released: false,
        // What is said to it from here on is no business of a pool that started it.
        above: record.above?.filter(({ kind }) => kind !== "pool"),
        order: events.seq + 1,
        gc: input.gc ?? (record.gc === "immediate" ? "auto" : record.gc),
        launch: { ...record.launch, resume: record.sessionId },
        ...{ pane: undefined, failure: undefined, graceMs: undefined, startedAt: undefined },
        ...{ asking: undefined, approvalId: undefined },
      });
      if (input.prompt !== undefined) fleet.turns.queue(uuid, { text: input.prompt });
    });
    return { agent: viewOf(fleet.roster.get(uuid)) };
  });
