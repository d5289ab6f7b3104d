import { v7 as uuidv7 } from "uuid";
import { invalidRequest, OrcrError, stateConflict } from "../../contract/errors.js";
import type { Params } from "../../contract/index.js";
import { resolvePath } from "../../contract/paths.js";
import type { CallContext } from "../../contract/procedures.js";
import { forgetEnv, saveEnv } from "../../system/env-files.js";
import { draftRecord, pathAskedFor } from "../agents/admit.js";
import type { Agents } from "../agents/agents.js";
import { findStart } from "../worktrees/plan.js";
import type { TaskRecord } from "./record.js";
import { reviewerPath, taskEnvFile } from "./record.js";
import type { TaskRepository } from "./repository.js";

function choosePathFor(repository: TaskRepository, input: Params<"task.add">, scope: string) {
  for (;;) {
    const path = pathAskedFor(input, scope);
    const holder = repository.at(path);
    if (!holder || !(input.name ?? input.path)?.includes("{rand}")) return { path, holder };
  }
}

function findNeeds(repository: TaskRepository, after: string[], path: string, scope: string): TaskRecord[] {
  return [...new Set(after.map((text) => resolvePath(text, scope)))].map((other) => {
    // A task can only come after those that are there already, so this is the one cycle that could be made.
    if (other === path) throw invalidRequest(`${path} cannot come after itself: that is a cycle.`);
    const found = repository.at(other);
    if (!found)
      throw new OrcrError("not_found", `There is no task "${other}" for ${path} to come after. Add that one first.`, {
        target: other,
      });
    return found;
  });
}

/** Checks now all that could be wrong with a task, rather than in the night, and stores it. */
export function addTask(
  agents: Agents,
  repository: TaskRepository,
  input: Params<"task.add">,
  context: CallContext,
): TaskRecord {
  const { caller, env, requestKey } = context;
  const earlier = requestKey && repository.byRequest(requestKey);
  if (earlier) return earlier;
  const { after, check, land, attempts, review, reviewPrompt, reuse, name, ...options } = input;
  const { path, holder } = choosePathFor(repository, input, caller.scope);
  if (holder && reuse) return holder;
  if (holder)
    throw stateConflict(
      "path_in_use",
      `There is a task "${path}". Give --reuse to keep it, or run: orcr task rm /${path}`,
      { path },
    );
  if (agents.roster.activeAt(path)) {
    const message = `An active agent is at "${path}", where the task's would be. Choose another name, or run: orcr agent kill /${path}`;
    throw stateConflict("path_in_use", message, { path });
  }
  const needs = findNeeds(repository, after, path, caller.scope);
  if (reviewPrompt !== undefined && review === undefined) throw invalidRequest("--review-prompt needs --review.");

  const given = { ...options, path: `/${path}` };
  const { provider, cwd, permissions } = draftRecord(agents, given, context);
  if (permissions === "read-only")
    throw invalidRequest("A task changes files, so its permissions cannot be read-only.");
  if (review !== undefined) draftRecord(agents, { path: reviewerPath(path), agent: review, cwd }, context);
  const { start, target } = findStart(cwd, input.base, env);
  if (!target) throw invalidRequest(`A task lands on a branch, and ${cwd} is on none. Name one with --base.`);

  const now = Date.now();
  const record: TaskRecord = {
    ...{ id: uuidv7(), path, provider, check, land },
    run: { ...given, agent: provider, cwd, base: start, worktree: true, unattended: true, gc: "immediate" },
    branch: target,
    after: needs.map((need) => need.path),
    maxAttempts: attempts,
    review: review === undefined ? undefined : { provider: review, prompt: reviewPrompt },
    ...{ phase: "waiting", retries: 0, attempts: 0, createdAt: now, statusAt: now },
  };
  const file = taskEnvFile(agents.home, record.id);
  agents.store.transaction(() => {
    agents.store.onRollback(() => forgetEnv(file));
    saveEnv(file, env);
    repository.add(record, needs, requestKey);
  });
  return record;
}
