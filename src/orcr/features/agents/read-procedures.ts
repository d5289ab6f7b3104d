import { parseDuration } from "../../contract/duration.js";
import { OrcrError } from "../../contract/errors.js";
import { looksLikeUuid, matcher, resolvePattern } from "../../contract/paths.js";
import { implement } from "../../contract/procedures.js";
import { MAX_FRAME_BYTES } from "../../contract/protocol.js";
import { ENDED_SHOWN } from "../../contract/schemas/fields.js";
import type { Agents } from "./agents.js";
import type { Fleet } from "./fleet.js";
import { noAnswer } from "./no-answer.js";
import { isActive, viewOf } from "./record.js";
import { activeMatches, awaitedMatches, resolveTarget, resolveTargets } from "./targets.js";
import type { TurnRecord } from "./turn-table.js";
import { agentsInHerdr } from "./unmanaged/herdr.js";
import { agentsInTmux } from "./unmanaged/tmux.js";

/** Room in an answer for the agent itself, beside its turns. */
const AGENT_BYTES = 2 ** 20;

export function agentReadProcedures({ agents, fleet }: { agents: Agents; fleet: Fleet }) {
  const { roster, turns, settings } = agents;
  return implement({
    "agent.ls": ({ input, context }) => {
      const { agent: provider, status, limit = ENDED_SHOWN, pattern: text } = input;
      if (text && looksLikeUuid(text) && roster.table.byPrefix(text.toLowerCase(), 1).length > 0) {
        return { agents: [viewOf(resolveTarget(roster, text, context.caller.scope))], truncated: false };
      }
      const pattern = text === undefined ? undefined : resolvePattern(text, context.caller.scope);
      const withEnded = status === undefined ? input.all : status === "ended";
      const ended = withEnded ? roster.table.ended({ pattern, provider }, limit + 1) : [];
      const active = pattern === undefined ? roster.active() : activeMatches(roster, pattern);
      const listed = [
        ...ended.slice(0, limit),
        ...active.filter((record) => (provider ?? record.provider) === record.provider),
      ]
        .sort((a, b) => a.order - b.order)
        .map(viewOf)
        .filter((view) => (status ?? view.status) === view.status);
      return { agents: listed, truncated: ended.length > limit };
    },

    "agent.get": ({ input, context }) => ({ agent: viewOf(resolveTarget(roster, input.target, context.caller.scope)) }),

    "agent.screen": async ({ input, context }) => {
      const { uuid, failure } = resolveTarget(roster, input.target, context.caller.scope);
      return { text: failure?.screen ?? (await fleet.screen(uuid)) };
    },

    "agent.logs": ({ input, context }) => {
      const record = resolveTarget(roster, input.target, context.caller.scope);
      const ids = input.turn ? [input.turn] : turns.table.idsNewestFirst(record.uuid, input.tail);
      const shown: TurnRecord[] = [];
      let room = (context.answerBytes ?? MAX_FRAME_BYTES) - AGENT_BYTES;
      for (const id of ids) {
        const found = turns.table.get(id);
        if (found?.agent !== record.uuid) continue;
        const calls = turns.calls.of(id);
        if (calls.length > 0) found.calls = calls;
        room -= Buffer.byteLength(JSON.stringify(found));
        if (room < 0 && shown.length > 0) return { agent: viewOf(record), turns: shown.reverse(), truncated: true };
        shown.push(found);
      }
      return { agent: viewOf(record), turns: shown.reverse(), truncated: false };
    },

    "agent.lastResponse": ({ input, context }) => {
      const record = resolveTarget(roster, input.target, context.caller.scope);
      const { uuid, path } = record;
      const latest = turns.table.latest(uuid);
      if (latest?.state === "completed")
        return { uuid, path, response: { text: latest.response ?? "", usage: latest.usage } };
      const message = latest
        ? noAnswer(path, latest)
        : `${path} has no answer: it ${isActive(record) ? "has had" : "had"} no prompt.`;
      throw new OrcrError("transcript_unavailable", message, {
        uuid,
        path,
        state: latest?.state,
      });
    },

    "agent.wait": ({ input, context: { caller } }) => {
      const uuids = resolveTargets(roster, input.targets, caller.scope, awaitedMatches).map(({ uuid }) => uuid);
      const timeoutMs = input.timeout === undefined ? undefined : parseDuration(input.timeout);
      const request = { uuids, waiter: caller.id, timeoutMs, peek: input.peek };
      return { uuids, events: (signal) => fleet.waits.follow(request, signal) };
    },

    "agent.unmanaged": async ({ input, context: { env } }) => {
      const matches = matcher(resolvePattern(input.pattern ?? "**", ""));
      const found = await Promise.all([
        agentsInTmux(env, (provider) => settings.tuning(provider).idle_stable_ms),
        agentsInHerdr(env, settings.config.herdr.bin),
      ]);
      const listed = found
        .flat()
        .filter(
          ({ path, agent, status }) =>
            matches(path) && (input.agent ?? agent) === agent && (input.status ?? status) === status,
        );
      return { agents: listed };
    },
  });
}
