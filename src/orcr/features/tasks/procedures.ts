import { join } from "node:path";
import { parseDuration } from "../../contract/duration.js";
import { OrcrError, stateConflict } from "../../contract/errors.js";
import { hasWildcard, resolvePath, resolvePattern } from "../../contract/paths.js";
import { implement } from "../../contract/procedures.js";
import { saveEnv } from "../../system/env-files.js";
import type { EventLog } from "../../system/store/events.js";
import type { Agents } from "../agents/agents.js";
import type { Roster } from "../agents/roster.js";
import { resolveTarget } from "../agents/targets.js";
import { addTask } from "./add.js";
import type { TaskRecord } from "./record.js";
import { taskEnvFile, taskStatus } from "./record.js";
import type { TaskRepository } from "./repository.js";
import { revise } from "./revise.js";
import type { Tasks } from "./tasks.js";
import { followTasks } from "./wait.js";

function findTasks(repository: TaskRepository, texts: string[], scope: string): TaskRecord[] {
  const found = texts.flatMap((text) => {
    const matches = repository.matching(resolvePattern(text, scope));
    if (matches.length > 0 || hasWildcard(text)) return matches;
    throw new OrcrError("not_found", `There is no task "${text}". See: orcr task ls`, { target: text });
  });
  if (found.length === 0) throw new OrcrError("not_found", `No task matches ${texts.join(" or ")}. See: orcr task ls`);
  return [...new Map(found.map((record) => [record.id, record])).values()];
}

const findTask = (repository: TaskRepository, text: string, scope: string) =>
  findTasks(repository, [`/${resolvePath(text, scope)}`], "")[0] as TaskRecord;

/** For the worktree commands: the agent of the task at a path, or else the agent that the text means. */
export const taskOrAgent = (repository: TaskRepository, roster: Roster) => (text: string, scope: string) => {
  const task = repository.at(text.startsWith("/") ? text.slice(1) : join(scope, text));
  if (task && !task.agent) throw stateConflict("no_worktree", `The task ${task.path} has not started.`);
  // The path of a task that has landed may have gone to an agent since.
  const uuid = task?.agent && task.phase !== "landed" ? task.agent : resolveTarget(roster, text, scope).uuid;
  const owner = repository.of(uuid);
  return { uuid, landing: owner && { check: owner.check } };
};

export function taskProcedures({ tasks, agents, events }: { tasks: Tasks; agents: Agents; events: EventLog }) {
  const { repository } = tasks;
  const views = (records: TaskRecord[]) => ({ tasks: records.map((record) => repository.view(record)) });

  return implement({
    "task.add": async ({ input, context }) => {
      await agents.terminals.check();
      return { task: repository.view(addTask(agents, repository, input, context)) };
    },

    "task.ls": ({ input: { pattern = "/**", status }, context }) =>
      views(
        repository
          .matching(resolvePattern(pattern, context.caller.scope))
          .filter((task) => (status ?? taskStatus(task)) === taskStatus(task)),
      ),

    "task.show": ({ input, context }) => {
      const record = findTask(repository, input.target, context.caller.scope);
      const { run, check = null, review, obstacle, setback, phase } = record;
      const problem = obstacle ?? (phase === "landed" || phase === "ready" ? null : (setback?.text ?? null));
      return {
        task: {
          ...repository.view(record),
          prompt: run.prompt,
          cwd: run.cwd,
          check,
          review: review?.provider ?? null,
          problem,
          check_output: (phase === "ready" || phase === "reviewing" ? record.checkOutput : undefined) ?? null,
        },
      };
    },

    "task.wait": ({ input: { targets, timeout }, context }) => {
      const records = findTasks(repository, targets, context.caller.scope);
      const timeoutMs = timeout === undefined ? undefined : parseDuration(timeout);
      return { events: (signal) => followTasks(repository, events, records, timeoutMs, signal) };
    },

    "task.retry": async ({ input: { targets, trust }, context: { caller, env } }) => {
      const named = findTasks(repository, targets, caller.scope);
      const failed = named.filter(({ phase }) => phase === "failed");
      if (failed.length === 0)
        throw stateConflict(
          "not_failed",
          `Only a task that has failed can be retried, and ${targets.join(" or ")} has not.`,
        );
      for (const task of failed) {
        await tasks.abandon(task, env);
        if (repository.get(task.id)?.phase !== "failed") continue;
        saveEnv(taskEnvFile(agents.home, task.id), env);
        const cleared = { agent: undefined, reviewer: undefined, setback: undefined, obstacle: undefined };
        const run = { ...task.run, trust: trust ?? task.run.trust };
        repository.update(task.id, { ...cleared, run, phase: "waiting", retries: task.retries + 1, attempts: 0 });
      }
      return views(failed.flatMap(({ id }) => repository.get(id) ?? []));
    },

    "task.revise": ({ input: { target, comment }, context }) => {
      const task = findTask(repository, target, context.caller.scope);
      return { task: repository.view(revise(agents, repository, task, comment, context)) };
    },

    "task.rm": async ({ input, context: { caller, env } }) => {
      const doomed = findTasks(repository, input.targets, caller.scope);
      const ids = new Set(doomed.map(({ id }) => id));
      for (const { id, path } of doomed) {
        const waiting = repository.dependents(id).find((other) => !ids.has(other.id));
        if (waiting)
          throw stateConflict("task_needed", `${waiting.path} comes after ${path}. Remove the two together.`);
      }
      const result = views(doomed);
      await tasks.remove(doomed, env);
      return result;
    },
  });
}
