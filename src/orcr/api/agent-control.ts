import { z } from "zod";
import { stateConflict } from "../contract/errors.js";
import { agent } from "../contract/schemas/agent.js";
import { prompt, target, targets } from "../contract/schemas/fields.js";
import { statusOf } from "../features/agents/lifecycle.js";
import { type AgentRecord, isActive, viewOf } from "../features/agents/record.js";
import { resolveTargets } from "../features/agents/targets.js";
import { DESTROYS, FOR_MODELS, findTarget, procedure, WRITES } from "./base.js";

function requireActive({ path, life }: AgentRecord): void {
  if (life.exit) throw stateConflict("agent_ended", `${path} has ended (${life.exit}).`, { exit_reason: life.exit });
}

export const send = procedure("Give an agent a prompt. If it is busy or blocked, the prompt waits its turn.", {
  ...WRITES,
  ...FOR_MODELS,
})
  .input(
    z.strictObject({
      target,
      prompt,
      steer: z.boolean().optional().describe("Deliver it in the middle of the open turn"),
      raw: z.boolean().optional().describe("Type it as it is, for a slash command"),
    }),
  )
  .output(z.object({ agent, turn: z.string() }))
  .handler(({ input, context }) => {
    const { roster, turns } = context.server.fleet;
    const queue = () => {
      const record = findTarget(context, input.target);
      requireActive(record);
      return turns.queue(record.uuid, { text: input.prompt, steer: input.steer, raw: input.raw }, context.requestKey);
    };
    const turn = (context.requestKey && turns.table.byRequest(context.requestKey)) || queue();
    return { agent: viewOf(roster.get(turn.agent)), turn: turn.id };
  });

export const interrupt = procedure("Cut an agent's open turn short. The agent stays, and takes more prompts.", {
  ...WRITES,
  ...FOR_MODELS,
})
  .input(z.strictObject({ target }))
  .output(z.object({ agent }))
  .handler(async ({ input, context }) => {
    const { fleet } = context.server;
    const record = findTarget(context, input.target);
    requireActive(record);
    await fleet.interrupt(record.uuid);
    return { agent: viewOf(fleet.roster.get(record.uuid)) };
  });

export const kill = procedure("End agents and all their processes. Their answers stay readable.", {
  ...FOR_MODELS,
  ...DESTROYS,
})
  .input(
    z.strictObject({
      targets,
      force: z.boolean().optional().describe("Give them no time to exit by themselves"),
      dryRun: z.boolean().optional().describe("Only say which agents would end"),
      done: z.boolean().optional().describe("Their work is done: those that are idle end as completed"),
    }),
  )
  .output(z.object({ killed: z.array(agent), skipped: z.array(agent).describe("Those that had ended already") }))
  .handler(async ({ input, context }) => {
    const { fleet } = context.server;
    const found = resolveTargets(fleet.roster, input.targets, context.caller.scope);
    const uuids = found.map(({ uuid }) => uuid);
    const idle = found.filter(({ life }) => ["idle", "parked"].includes(statusOf(life)));
    if (input.done && !input.dryRun) for (const { uuid } of idle) fleet.end(uuid, "completed");
    if (!input.dryRun) await fleet.kill(uuids, input);
    return {
      killed: found.filter(isActive).map(({ uuid }) => viewOf(fleet.roster.get(uuid))),
      skipped: found.filter((record) => !isActive(record)).map(viewOf),
    };
  });
