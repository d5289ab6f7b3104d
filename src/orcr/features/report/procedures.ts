import { ago, isoTime } from "../../contract/duration.js";
import type { Result } from "../../contract/index.js";
import { matcher, resolvePattern } from "../../contract/paths.js";
import { implement, type Procedures } from "../../contract/procedures.js";
import type { AuditEntry } from "../../contract/schemas/approval.js";
import type { Spend } from "../../contract/schemas/budget.js";
import type { Settings } from "../../system/config/settings.js";
import type { Budgets } from "../budgets/budgets.js";
import { addSpend, NO_SPEND, usageSince } from "../usage/spend.js";
import { reportWork, type WorkSources } from "./work.js";

const MOST_REFUSALS = 1000;

interface ReportDependencies extends WorkSources {
  settings: Settings;
  budgets: Budgets;
  audit: Procedures["audit.ls"];
}

/** A model that is refused often tries the same thing again. */
function counted(entries: AuditEntry[]): Result<"report">["refused"] {
  const found = new Map<string, Result<"report">["refused"][number]>();
  for (const { caller: path, action, summary, by } of entries) {
    const refusal = { path, what: summary ? `${action} ${summary}` : action, by: by ?? "" };
    const key = JSON.stringify(refusal);
    found.set(key, { ...refusal, times: (found.get(key)?.times ?? 0) + 1 });
  }
  return [...found.values()];
}

function costOf({ store, settings }: ReportDependencies, pattern: string, since: number): Result<"report">["cost"] {
  const { prices } = settings.config;
  const matches = matcher(pattern);
  const byPath = new Map<string, Spend>();
  let total = NO_SPEND;
  for (const used of usageSince(store, since).filter(({ path }) => matches(path))) {
    total = addSpend(total, used, prices);
    byPath.set(used.path, addSpend(byPath.get(used.path) ?? NO_SPEND, used, prices));
  }
  const paths = [...byPath].map(([path, spend]) => ({ path, ...spend }));
  return { ...total, paths: paths.sort((a, b) => b.dollars - a.dollars || b.tokens - a.tokens) };
}

export function reportProcedures(dependencies: ReportDependencies) {
  const { budgets, audit } = dependencies;
  return implement({
    "budget.ls": () => ({ budgets: budgets.list() }),

    report: async ({ input, context }) => {
      const pattern = resolvePattern(input.pattern ?? "/**", context.caller.scope);
      const since = ago(input.since);
      const noes = await Promise.all(
        (["refused", "denied"] as const).map((outcome) =>
          audit({ input: { ...input, outcome, limit: MOST_REFUSALS }, context }),
        ),
      );
      return {
        since: isoTime(since),
        ...reportWork(dependencies, pattern, since),
        refused: counted(noes.flatMap(({ entries }) => entries)),
        refused_truncated: noes.some(({ truncated }) => truncated),
        cost: costOf(dependencies, pattern, since),
        budgets: budgets.list(),
      };
    },
  });
}
