import { stateConflict } from "../../contract/errors.js";
import type { CallContext } from "../../contract/procedures.js";
import { saveEnv } from "../../system/env-files.js";
import type { Agents } from "../agents/agents.js";
import { readmit } from "../agents/readmit.js";
import { setbackPrompt } from "./prompts.js";
import { type TaskRecord, taskEnvFile, taskStatus } from "./record.js";
import type { TaskRepository } from "./repository.js";

/** Returns a task to its agent at once, so that the owner hears if that agent cannot go on. */
export function revise(
  agents: Agents,
  repository: TaskRepository,
  task: TaskRecord,
  text: string,
  context: CallContext,
) {
  const { id, path, phase, attempts, maxAttempts } = task;
  if (phase !== "ready" && phase !== "failed") {
    throw stateConflict(
      "not_returnable",
      `Only a task that is ready or has failed can be sent back, and ${path} is ${taskStatus(task)}.`,
    );
  }
  const agent = task.agent === undefined ? undefined : agents.roster.find(task.agent);
  if (!agent?.worktree || agent.worktree.discarded || agent.worktree.landed) {
    throw stateConflict("no_worktree", `${path} has no work to go on with. Start it afresh with: orcr task retry`);
  }
  const setback = { kind: "comment", text } as const;
  agents.store.transaction(() => {
    readmit(agents, agent, { target: agent.uuid, prompt: setbackPrompt(task, setback, []), gc: "immediate" }, context);
    // The owner's own prompt uses up none of the attempts that were left.
    const counts = { attempts: attempts + 1, maxAttempts: maxAttempts + 1 };
    repository.update(id, { ...counts, phase: "working", setback, obstacle: undefined });
  });
  saveEnv(taskEnvFile(agents.home, id), context.env);
  return repository.get(id) ?? task;
}
