import type { AgentRuntime } from "../../../core/index.js";
import type { AgentStore } from "../../../stores/types.js";
import { ago } from "../../contract/duration.js";
import { invalidRequest } from "../../contract/errors.js";
import { implement } from "../../contract/procedures.js";
import { eraseDeleted } from "../../system/store/erase.js";
import type { CommandLog } from "../approvals/command-log.js";
import type { Tasks } from "../tasks/tasks.js";
import type { PruneDependencies } from "./prune.js";
import { prune } from "./prune.js";

interface TrailDependencies {
  runtime: AgentRuntime;
  records: AgentStore;
  commands: CommandLog;
}

export function pruneProcedures(dependencies: PruneDependencies & TrailDependencies & { tasks: Pick<Tasks, "prune"> }) {
  const { home, events, runtime, records, commands } = dependencies;

  async function pruneTrail(before: number) {
    await runtime.flush();
    const { auditRows, approvals, problems } = await records.prune({ before: new Date(before) });
    events.forgetRequests(before);
    eraseDeleted(home.records);
    return { rows: auditRows, approvals, problems: problems.map(({ message }) => message) };
  }

  return implement({
    prune: async ({ input: { olderThan, dryRun = false, audit } }) => {
      if (audit && dryRun) throw invalidRequest("A dry run does not count audit rows. Leave out --audit.");
      const before = ago(olderThan);
      // Tasks first, since they keep their agents' worktrees.
      const tasks = dependencies.tasks.prune(before, dryRun) || undefined;
      const pruned = { ...(await prune(dependencies, before, dryRun)), tasks };
      if (!dryRun) for (const table of [commands, dependencies.agents.turns.calls]) table.prune(before);
      const result = audit ? { ...pruned, audit: await pruneTrail(before) } : pruned;
      if (!dryRun) eraseDeleted(home.store);
      return result;
    },
  });
}
