// What became of tasks, and of the agents that belong to none.

import { existsSync } from "node:fs";
import { endedBadly } from "../../contract/agent.js";
import { isoTime } from "../../contract/duration.js";
import type { Result } from "../../contract/index.js";
import { matcher } from "../../contract/paths.js";
import type { Store } from "../../system/store/store.js";
import { type AgentRecord, type Landed, landingsOf, viewOf } from "../agents/record.js";
import type { TaskRepository } from "../tasks/repository.js";

type WorkReport = Pick<Result<"report">, "landed" | "unchanged" | "ready" | "failed" | "waiting">;

export interface WorkSources {
  store: Store;
  tasks: TaskRepository;
}

function addTasks(report: WorkReport, { tasks }: WorkSources, pattern: string, since: number): void {
  for (const record of tasks.matching(pattern)) {
    const { path, status, status_at: at, reason, branch, commit, changed } = tasks.view(record);
    const entry = { path, kind: "task", at } as const;
    if (status === "ready") report.ready.push({ ...entry, reason: reason ?? "It has passed." });
    else if (status === "waiting" || status === "running")
      report.waiting.push({ ...entry, reason: reason ?? "It is running." });
    else if (record.statusAt < since) continue;
    else if (status === "failed") report.failed.push({ ...entry, reason: record.obstacle ?? "" });
    else if (changed && commit) report.landed.push({ ...entry, branch, commit });
    else report.unchanged.push(entry);
  }
}

function addLanding(report: WorkReport, path: string, { target: branch, commit, from, at }: Landed): void {
  const entry = { path, kind: "agent", at: isoTime(at) } as const;
  if (commit === from) report.unchanged.push(entry);
  else report.landed.push({ ...entry, branch, commit });
}

function addAgent(report: WorkReport, record: AgentRecord, since: number): void {
  const { path, status, status_at: at, exit_reason, error, held, blocked_detail } = viewOf(record);
  const { landed, discarded, unopened, folder = "" } = record.worktree ?? {};
  const entry = { path, kind: "agent", at } as const;
  if (landed) return;
  const waitsFor = blocked_detail ?? held;
  if (endedBadly({ exit_reason, error }) && record.statusAt >= since)
    report.failed.push({ ...entry, reason: error ?? `It ended (${exit_reason}).` });
  else if (waitsFor) report.waiting.push({ ...entry, reason: waitsFor });
  else if (["ended", "idle", "parked"].includes(status) && !discarded && !unopened && existsSync(folder)) {
    report.ready.push({
      ...entry,
      reason: `It ${exit_reason ? `ended (${exit_reason})` : `is ${status}`}, and has a worktree.`,
    });
  }
}

export function reportWork(sources: WorkSources, pattern: string, since: number): WorkReport {
  const { store, tasks } = sources;
  const report: WorkReport = { landed: [], unchanged: [], ready: [], failed: [], waiting: [] };
  addTasks(report, sources, pattern, since);
  const matches = matcher(pattern);
  const agents = store.records<AgentRecord>(
    `SELECT record FROM agents WHERE ended_at IS NULL OR ended_at >= ?1 OR uuid IN (SELECT agent FROM worktrees)
       OR record ->> '$.worktree.landed.at' >= ?1`,
    since,
  );
  for (const record of agents) {
    if (!matches(record.path) || record.spendsFor) continue;
    const task = tasks.of(record.uuid);
    // The first landing of a task's agent is reported as the task's.
    for (const landed of landingsOf(record.worktree).slice(task ? 1 : 0))
      if (landed.at >= since) addLanding(report, record.path, landed);
    if (!task) addAgent(report, record, since);
  }
  for (const entries of Object.values(report)) entries.sort((a, b) => a.at.localeCompare(b.at));
  return report;
}
