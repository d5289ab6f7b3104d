import { z } from "zod";
import { STATUSES, type TurnState } from "../contract/agent.js";
import { OrcrError } from "../contract/errors.js";
import { hasWildcard, isUuidPrefix, resolvePattern } from "../contract/paths.js";
import { MAX_FRAME_BYTES } from "../contract/protocol.js";
import { agent, turn, usage } from "../contract/schemas/agent.js";
import { target } from "../contract/schemas/fields.js";
import { isActive, viewOf } from "../features/agents/record.js";
import { activeMatches } from "../features/agents/targets.js";
import type { TurnRecord } from "../features/agents/turn-table.js";
import { FOR_MODELS, findTarget, procedure, READS } from "./base.js";

const ENDED_SHOWN = 1000;

const WHY_NO_ANSWER: Partial<Record<TurnState, string>> = {
  pending: "its latest prompt is still waiting; wait for the agent first",
  delivering: "its latest prompt is still being delivered; wait for the agent first",
  working: "it is still working; wait for the agent first",
  interrupted: "its latest turn was cut short",
  failed: "its latest turn failed",
  unanswered: "it went idle, but no new answer appeared in its transcript",
  dropped: "it ended before it took its latest prompt",
};

export const ls = procedure("List agents, oldest first: the active ones, and ended ones if asked.", {
  ...READS,
  ...FOR_MODELS,
})
  .input(
    z.strictObject({
      pattern: z.string().max(512).optional().describe("* is one segment of a path, and ** one or more"),
      agent: z.string().optional().describe("Only this provider's"),
      status: z.enum(STATUSES).optional(),
      all: z.boolean().optional().describe("Ended agents too"),
      limit: z.int().min(0).max(10_000).optional().describe(`The most ended agents to list; default ${ENDED_SHOWN}`),
    }),
  )
  .output(z.object({ agents: z.array(agent), truncated: z.boolean().describe("Whether older ones were left out") }))
  .handler(({ input, context }) => {
    const { roster } = context.server.fleet;
    const { agent: provider, status, limit = ENDED_SHOWN, pattern: text } = input;
    if (text?.includes("-") && !hasWildcard(text) && isUuidPrefix(text)) {
      return { agents: [viewOf(findTarget(context, text))], truncated: false };
    }
    const pattern = text === undefined ? undefined : resolvePattern(text, context.caller.scope);
    const withEnded = status === undefined ? input.all : status === "ended";
    const ended = withEnded ? roster.table.ended({ pattern, provider }, limit + 1) : [];
    const active = pattern === undefined ? roster.active() : activeMatches(roster, pattern);
    const agents = [
      ...ended.slice(0, limit),
      ...active.filter((record) => (provider ?? record.provider) === record.provider),
    ]
      .sort((a, b) => a.order - b.order)
      .map(viewOf)
      .filter((view) => (status ?? view.status) === view.status);
    return { agents, truncated: ended.length > limit };
  });

export const get = procedure("Show one agent.", { ...READS, ...FOR_MODELS })
  .input(z.strictObject({ target }))
  .output(z.object({ agent }))
  .handler(({ input, context }) => ({ agent: viewOf(findTarget(context, input.target)) }));

export const screen = procedure("Show the text on an agent's screen, or the last screen of one that failed.", {
  ...READS,
  ...FOR_MODELS,
})
  .input(z.strictObject({ target }))
  .output(z.object({ text: z.string() }))
  .handler(async ({ input, context }) => {
    const { uuid, failure } = findTarget(context, input.target);
    return { text: failure?.screen ?? (await context.server.fleet.screen(uuid)) };
  });

export const logs = procedure("Read an agent's prompts and answers, oldest first.", { ...READS, ...FOR_MODELS })
  .input(
    z.strictObject({
      target,
      tail: z.int().min(0).optional().describe("Only the last so many turns"),
      turn: z.string().optional().describe("Only the turn with this id"),
    }),
  )
  .output(z.object({ agent, turns: z.array(turn), truncated: z.boolean().describe("Whether older turns did not fit") }))
  .handler(({ input, context }) => {
    const { table } = context.server.fleet.turns;
    const record = findTarget(context, input.target);
    const ids = input.turn ? [input.turn] : table.idsNewestFirst(record.uuid, input.tail);
    const turns: TurnRecord[] = [];
    let room = MAX_FRAME_BYTES / 2;
    for (const id of ids) {
      if (room < 0) return { agent: viewOf(record), turns: turns.reverse(), truncated: true };
      const found = table.get(id);
      if (found?.agent !== record.uuid) continue;
      room -= Buffer.byteLength(JSON.stringify(found));
      turns.push(found);
    }
    return { agent: viewOf(record), turns: turns.reverse(), truncated: false };
  });

export const lastResponse = procedure("Read the answer to an agent's latest prompt, never to an earlier one.", {
  ...READS,
  ...FOR_MODELS,
})
  .input(z.strictObject({ target }))
  .output(
    z.object({ uuid: z.string(), path: z.string(), response: z.object({ text: z.string(), usage: z.array(usage) }) }),
  )
  .handler(({ input, context }) => {
    const record = findTarget(context, input.target);
    const { uuid, path } = record;
    const latest = context.server.fleet.turns.table.latest(uuid);
    if (latest?.state === "completed")
      return { uuid, path, response: { text: latest.response ?? "", usage: latest.usage } };
    const why = (latest && WHY_NO_ANSWER[latest.state]) ?? `it ${isActive(record) ? "has had" : "had"} no prompt`;
    throw new OrcrError("transcript_unavailable", `${path} has no answer: ${why}.`, {
      uuid,
      path,
      state: latest?.state,
    });
  });
