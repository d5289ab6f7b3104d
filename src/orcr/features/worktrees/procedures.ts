import { existsSync } from "node:fs";
import { stateConflict } from "../../contract/errors.js";
import { pathTest } from "../../contract/paths.js";
import { implement } from "../../contract/procedures.js";
import type { WorktreeView } from "../../contract/schemas/worktree.js";
import { statusOf } from "../agents/lifecycle.js";
import type { LandOptions, Work } from "./work.js";
import type { WorktreeAgent, Worktrees } from "./worktrees.js";

interface WorktreeProcedureDependencies {
  worktrees: Worktrees;
  work: Work;
  /** The agent that a caller means, and how its task would land it if it has one. */
  find(target: string, scope: string): { uuid: string; landing?: LandOptions };
}

function viewOfWorktree(agent: WorktreeAgent): WorktreeView {
  const { folder, branch, base, target, discarded, landed } = agent.worktree;
  const { uuid, path, life } = agent;
  const state = landed ? "landed" : discarded ? "discarded" : "open";
  return { uuid, path, status: statusOf(life), state, folder, branch, base, target: target ?? null };
}

export function worktreeProcedures({ worktrees, work, find }: WorktreeProcedureDependencies) {
  const shown = (uuid: string) => ({ worktree: viewOfWorktree(worktrees.get(uuid)) });

  return implement({
    "worktree.ls": ({ input, context }) => {
      const matches = pathTest(input.pattern, context.caller.scope);
      const isThere = ({ worktree }: WorktreeAgent) => (worktree.discarded ? input.all : existsSync(worktree.folder));
      const agents = worktrees.table.agents() as WorktreeAgent[];
      return { worktrees: agents.filter((agent) => matches(agent.path) && isThere(agent)).map(viewOfWorktree) };
    },

    "worktree.diff": async ({ input, context: { caller, env } }) => {
      const { uuid } = find(input.target, caller.scope);
      return { ...(await work.diff(uuid, env)), ...shown(uuid) };
    },

    "worktree.land": async ({ input: { target, check, ...options }, context: { caller, env } }) => {
      const { uuid, landing } = find(target, caller.scope);
      const landed = await work.land(uuid, { ...options, check: check ?? landing?.check, byHand: true }, env);
      const { target: branch, commit, from, checkOutput = null } = landed;
      return { ...shown(uuid), branch, commit, changed: commit !== from, check_output: checkOutput };
    },

    "worktree.stopLanding": ({ input, context }) => ({
      found: work.stop(find(input.target, context.caller.scope).uuid),
    }),

    "worktree.discard": async ({ input, context: { caller, env } }) => {
      const { uuid } = find(input.target, caller.scope);
      await work.discard(uuid, env);
      return shown(uuid);
    },

    "worktree.restore": async ({ input, context: { caller, env } }) => {
      const { uuid } = find(input.target, caller.scope);
      await worktrees.inTurn(uuid, async (agent) => {
        if (!agent.worktree.discarded)
          throw stateConflict("not_discarded", `The worktree of ${agent.path} was not discarded.`);
        await worktrees.restore(agent, env);
      });
      return shown(uuid);
    },
  });
}
