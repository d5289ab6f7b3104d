import { join } from "node:path";
import { isoTime } from "../../contract/duration.js";
import type { RunInput } from "../../contract/methods/agent-control.js";
import type { Task } from "../../contract/schemas/task.js";
import { shorten } from "../../contract/text.js";
import type { Home } from "../../system/home.js";
/**
 * `working` lasts until the agent's answer has been checked. `returning` is between a setback and the prompt that
 * tells the agent of it, and `approved` between a review and the landing.
 */
export type TaskPhase = "waiting" | "working" | "returning" | "reviewing" | "approved" | "ready" | "landed" | "failed";

export interface Setback {
  kind: "conflict" | "check" | "unfinished" | "review" | "comment";
  text: string;
}

/** All that is stored about a task, as JSON. Times are epoch ms. */
export interface TaskRecord {
  id: string;
  path: string;
  provider: string;
  /** What its agent is started with. */
  run: RunInput & { prompt: string; cwd: string };
  branch: string;
  after: string[];
  check?: string;
  land: boolean;
  maxAttempts: number;
  review?: { provider: string; prompt?: string };
  phase: TaskPhase;
  /** How often it has been retried. With `attempts`, it names each request for an agent, so that none is made twice. */
  retries: number;
  attempts: number;
  agent?: string;
  reviewer?: string;
  setback?: Setback;
  /** What its check printed when it last passed. */
  checkOutput?: string;
  /** Why it failed, or why it is ready and has not landed. */
  obstacle?: string;
  landed?: { commit: string; changed: boolean };
  createdAt: number;
  statusAt: number;
}

export const taskStatus = ({ phase }: TaskRecord): Task["status"] =>
  phase === "working" || phase === "returning" || phase === "reviewing" || phase === "approved" ? "running" : phase;

/** Its caller's environment, which its agents and checks get. It holds secrets, so it is in no store. */
export const taskEnvFile = (home: Home, id: string) => join(home.root, "tasks", id);

const REASON_LENGTH = 300;
const WAITS_NAMED = 3;
const STANDING = { waiting: "", running: "", ready: ", which is ready to land", landed: "", failed: ", which failed" };

export interface Need {
  path: string;
  status: Task["status"];
}

function waitsFor(needs: Need[], held?: string): string {
  if (needs.length === 0) return held ?? "It waits for a free slot.";
  const failedFirst = needs.toSorted((a, b) => Number(b.status === "failed") - Number(a.status === "failed"));
  const named = failedFirst.slice(0, WAITS_NAMED).map(({ path, status }) => path + STANDING[status]);
  return `It waits for ${named.join("; ")}${needs.length > WAITS_NAMED ? `; and ${needs.length - WAITS_NAMED} more` : ""}.`;
}

const firstLine = (text: string) => shorten(text.split("\n", 1)[0] ?? "", REASON_LENGTH);

function reasonOf({ phase, obstacle, setback, landed }: TaskRecord, needs: () => Need[], held?: string): string | null {
  if (phase === "waiting") return waitsFor(needs(), held);
  if (held) return held;
  if (phase === "reviewing") return "It is being reviewed.";
  if (landed) return landed.changed ? null : "It changed nothing.";
  if (obstacle) return firstLine(obstacle);
  return setback && phase !== "ready" ? `It was sent back. ${firstLine(setback.text)}` : null;
}

/** `needs` gives the tasks that it comes after and that have not landed. `held` is why its work waits. */
export const taskView = (record: TaskRecord, needs: () => Need[], held?: string): Task => ({
  id: record.id,
  path: record.path,
  status: taskStatus(record),
  reason: reasonOf(record, needs, held),
  after: record.after,
  agent: record.provider,
  agent_id: record.agent ?? null,
  land: record.land,
  attempts: record.attempts,
  max_attempts: record.maxAttempts,
  branch: record.branch,
  commit: record.landed?.commit ?? null,
  changed: record.landed?.changed ?? null,
  created_at: isoTime(record.createdAt),
  status_at: isoTime(record.statusAt),
});

export const reviewerPath = (path: string) => `/${path}/review`;
