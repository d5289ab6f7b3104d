import { randomUUID } from "node:crypto";
import { stateConflict } from "../../contract/errors.js";
import { implement } from "../../contract/procedures.js";
import { admitNow, pathAskedFor } from "./admit.js";
import type { Agents } from "./agents.js";
import type { Fleet } from "./fleet.js";
import { releaseLease, renewLease } from "./leases.js";
import { statusOf } from "./lifecycle.js";
import { areSame, chosen } from "./questions.js";
import { readmit } from "./readmit.js";
import type { AgentRecord } from "./record.js";
import { isActive, viewOf } from "./record.js";
import { resolveTarget, resolveTargets } from "./targets.js";

const HEARTBEATS_PER_LEASE = 3;
const SLOWEST_HEARTBEAT_MS = 60_000;

function requireActive({ path, life: { exit }, sessionId, cannotResume }: AgentRecord): void {
  if (!exit) return;
  const hint = sessionId && !cannotResume ? ` Bring it back with: orcr agent resume /${path} -p PROMPT` : "";
  throw stateConflict("agent_ended", `${path} has ended (${exit}).${hint}`, { exit_reason: exit });
}

export function agentControlProcedures({ agents, fleet }: { agents: Agents; fleet: Fleet }) {
  const { roster, turns, settings } = agents;
  return implement({
    "agent.run": async ({ input, context }) => {
      await agents.terminals.check();
      const holder = input.reuse && roster.activeAt(pathAskedFor(input, context.caller.scope));
      return holder ? { agent: viewOf(holder), reused: true } : { agent: viewOf(admitNow(agents, input, context)) };
    },

    "agent.send": ({ input, context }) => {
      const queue = () => {
        const record = resolveTarget(roster, input.target, context.caller.scope);
        requireActive(record);
        return turns.queue(record.uuid, { text: input.prompt, steer: input.steer, raw: input.raw }, context.requestKey);
      };
      const turn = (context.requestKey && turns.table.byRequest(context.requestKey)) || queue();
      return { agent: viewOf(roster.get(turn.agent)), turn: turn.id };
    },

    "agent.answer": async ({ input, context }) => {
      const record = resolveTarget(roster, input.target, context.caller.scope);
      const { uuid, path, life } = record;
      requireActive(record);
      if (life.block?.kind !== "question") {
        const now = viewOf(record).blocked_detail ?? `Give it a prompt with: orcr agent send /${path} PROMPT`;
        throw stateConflict("no_question", `${path} is ${statusOf(life)}, and asks no question. ${now}`);
      }
      const { questions = [{ text: life.block.detail, choices: [] }], takesPrompts } = life.block;
      if (input.questions && !areSame(input.questions, questions))
        throw stateConflict("no_question", `${path} no longer asks this, so your answer was not sent.`);
      const picked = chosen(questions, input.answers);
      const answers = picked.map((choices) => choices.join(", "));
      if (takesPrompts) turns.queue(uuid, { text: answers.join("\n") });
      else if (!life.block.questions || !(await fleet.session(uuid)?.answerQuestions?.(picked))) {
        const message = `That question can now be answered only in the pane, if it is still open: orcr agent attach /${path}`;
        throw stateConflict("no_question", message);
      }
      return { agent: viewOf(roster.get(uuid)), answers };
    },

    "agent.interrupt": async ({ input, context }) => {
      const record = resolveTarget(roster, input.target, context.caller.scope);
      requireActive(record);
      await fleet.interrupt(record.uuid);
      return { agent: viewOf(roster.get(record.uuid)) };
    },

    "agent.kill": async ({ input, context }) => {
      const found = resolveTargets(roster, input.targets, context.caller.scope);
      const uuids = found.map(({ uuid }) => uuid);
      const idle = found.filter(({ life }) => ["idle", "parked"].includes(statusOf(life)));
      if (input.done && !input.dryRun) for (const { uuid } of idle) agents.end(uuid, "completed");
      if (!input.dryRun) await fleet.kill(uuids, input);
      return {
        killed: found.filter(isActive).map(({ uuid }) => viewOf(roster.get(uuid))),
        skipped: found.filter((record) => !isActive(record)).map(viewOf),
      };
    },

    "agent.resume": async ({ input, context }) => {
      const { uuid, provider, cannotResume } = resolveTarget(roster, input.target, context.caller.scope);
      if (cannotResume)
        throw stateConflict("no_conversation", `${provider} cannot resume a conversation. Start a new agent.`, {
          uuid,
        });
      await agents.terminals.check();
      // Its processes may still be on their way out.
      if (!isActive(roster.get(uuid))) await fleet.kill([uuid]);
      return { agent: viewOf(readmit(agents, roster.get(uuid), input, context)) };
    },

    "agent.attach": async ({ input, context }) => {
      const { uuid, path } = resolveTarget(roster, input.target, context.caller.scope);
      const { id, terminal } = await fleet.pane(uuid);
      const argv = await terminal.attachArgv(id, input);
      const lease = randomUUID();
      renewLease(agents, uuid, lease);
      const heartbeat_ms = Math.min(settings.ms("attach_lease_ttl") / HEARTBEATS_PER_LEASE, SLOWEST_HEARTBEAT_MS);
      return { uuid, path, argv, lease, heartbeat_ms };
    },

    "agent.heartbeat": ({ input, context }) => {
      (input.release ? releaseLease : renewLease)(
        agents,
        resolveTarget(roster, input.target, context.caller.scope).uuid,
        input.lease,
      );
      return {};
    },
  });
}
