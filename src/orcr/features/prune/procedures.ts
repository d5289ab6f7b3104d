import type { AgentRuntime } from "../../../core/index.js";
import type { AgentStore } from "../../../stores/types.js";
import { ago } from "../../contract/duration.js";
import { invalidRequest } from "../../contract/errors.js";
import { implement } from "../../contract/procedures.js";
import type { PruneDependencies } from "./prune.js";
import { prune } from "./prune.js";
export function pruneProcedures(dependencies: PruneDependencies & { runtime: AgentRuntime; records: AgentStore }) {
  const { runtime, records } = dependencies;
  return implement({
    prune: async ({ input: { olderThan, dryRun = false, audit } }) => {
      if (audit && dryRun) throw invalidRequest("A dry run does not count audit rows. Leave out --audit.");
      const before = ago(olderThan);
      const pruned = await prune(dependencies, before, dryRun);
      if (!audit) return pruned;
      await runtime.flush();
      const { auditRows, approvals, problems } = await records.prune({ before: new Date(before) });
      return { ...pruned, audit: { rows: auditRows, approvals, problems: problems.map(({ message }) => message) } };
    },
  });
}
