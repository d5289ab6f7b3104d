// What a row of the tree says, in `orcr top` and on the console's page alike.

import { formatDuration } from "../../../duration.js";
import type { Status } from "../../contract/agent.js";
import type { RunStatus } from "../../contract/loop.js";
import type { Agent } from "../../contract/schemas/agent.js";
import type { Loop, LoopRun } from "../../contract/schemas/loop.js";
import type { Task } from "../../contract/schemas/task.js";
import { questionsText } from "../../contract/text.js";
import { placeOf } from "./model.js";
import type { Counts, TreeRow } from "./tree.js";

export type Style =
  "plain" | "bold" | "faint" | "good" | "warn" | "bad" | "accent" | "loop" | "key" | "alert" | "badge";
export type StyledText = readonly [text: string, style?: Style];
export type StyledLine = readonly StyledText[];

type Look = readonly [mark: string, style: Style];

/** In the order in which they are counted. */
const AGENT_LOOKS: Record<Status, Look> = {
  working: ["●", "good"],
  blocked: ["▲", "warn"],
  starting: ["◐", "accent"],
  idle: ["○", "accent"],
  parked: ["○", "faint"],
  queued: ["◌", "faint"],
  lost: ["✗", "bad"],
  ended: ["✓", "faint"],
};

const RUN_LOOKS: Record<RunStatus, Look> = {
  pending: AGENT_LOOKS.queued,
  running: AGENT_LOOKS.working,
  stopping: AGENT_LOOKS.starting,
  ok: AGENT_LOOKS.ended,
  failed: AGENT_LOOKS.lost,
  timeout: AGENT_LOOKS.lost,
  stopped: ["■", "faint"],
  canceled: ["■", "faint"],
};

const TASK_LOOKS: Record<Task["status"], Look> = {
  waiting: ["◇", "faint"],
  running: ["◆", "good"],
  ready: ["◆", "warn"],
  landed: AGENT_LOOKS.ended,
  failed: AGENT_LOOKS.lost,
};

interface Cells {
  look: Look;
  status?: string;
  since?: string;
  provider?: string;
  note: StyledLine;
}

export const until = (time: string) => formatDuration(Date.parse(time) - Date.now());

export function countsLine(counts: Counts, withWords = true): StyledLine {
  return Object.entries(AGENT_LOOKS).flatMap(([status, [mark, style]]): StyledLine => {
    const count = counts[status as Status];
    return count && status !== "ended" ? [[`${mark} ${count}${withWords ? ` ${status}` : ""}  `, style]] : [];
  });
}

/** What a blocked agent is blocked on, less the commands that the keys here stand for. */
export const blockedOn = ({ blocked_detail, questions }: Agent) =>
  questions ? questionsText(questions) : blocked_detail?.replace(/\. (Answer|Resolve it) with: orcr [^.]*$/, "");

function agentCells(agent: Agent, place?: number): Cells {
  const { status, exit_reason, blocked_kind, pending_prompts, error } = agent;
  const cells = { status: exit_reason ?? status, since: agent.status_at, provider: agent.agent };
  if (exit_reason && !["completed", "reaped"].includes(exit_reason)) {
    const stopped = exit_reason === "killed" || exit_reason === "canceled";
    return { ...cells, look: RUN_LOOKS[stopped ? "stopped" : "failed"], note: [[error ?? "", "bad"]] };
  }
  const look = AGENT_LOOKS[status];
  if (blocked_kind) return { ...cells, look, note: [[`${blocked_kind}: ${blockedOn(agent)}`, "warn"]] };
  if (agent.held) return { ...cells, look, note: [[agent.held, "warn"]] };
  const waiting = pending_prompts > 0 && status !== "starting" && `${pending_prompts} to send`;
  const facts = place ? [`#${place} in the queue`] : [agent.attached && "attached", waiting, agent.model];
  facts.push(placeOf(agent) ?? null);
  return { ...cells, look, note: [[facts.filter(Boolean).join(" · "), "faint"]] };
}

function loopCells({ status, next_fire_at, last_run, end_reason }: Loop): Cells {
  const next: StyledLine = next_fire_at ? [[`next in ${until(next_fire_at)}  `, "faint"]] : [];
  const last: StyledLine = last_run ? [[`last ${last_run.status}`, RUN_LOOKS[last_run.status][1]]] : [];
  const look: Look = ["↻", status === "active" ? "loop" : "faint"];
  return { look, status: end_reason ?? (status === "active" ? "loop" : status), note: [...next, ...last] };
}

function runCells({ status, due_at, started_at, ended_at, error, signal, exit_code, trigger }: LoopRun): Cells {
  const note =
    error ?? signal ?? (exit_code ? `exit ${exit_code}` : `${trigger === "manual" ? trigger : "scheduled"} run`);
  return { look: RUN_LOOKS[status], status, since: ended_at ?? started_at ?? due_at, note: [[note, "faint"]] };
}

function taskCells({ status, status_at, agent, reason, branch }: Task): Cells {
  const note = reason ?? (status === "ready" ? `It can land on ${branch}.` : "");
  const look = TASK_LOOKS[status];
  return { look, status, since: status_at, provider: agent, note: [[note, status === "failed" ? "bad" : "faint"]] };
}

export function cellsOf({ item, place, below }: Pick<TreeRow, "item" | "place" | "below">): Cells {
  switch (item.kind) {
    case "agent":
      return agentCells(item.agent, place);
    case "loop":
      return loopCells(item.loop);
    case "run":
      return runCells(item.run);
    case "task":
      return taskCells(item.task);
    case "group":
      return { look: ["▾", "faint"], note: countsLine(below, false) };
    case "approval": {
      const { requested_at, tool, summary } = item.approval;
      return {
        look: ["?", "alert"],
        status: "approve?",
        since: requested_at,
        note: [
          [`${tool}: `, "warn"],
          [summary, "bold"],
        ],
      };
    }
  }
}

export const nameOf = ({ item }: TreeRow) =>
  item.kind === "approval" ? item.path : item.path.slice(item.path.lastIndexOf("/") + 1);
