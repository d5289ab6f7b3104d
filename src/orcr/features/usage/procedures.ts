import { ago, isoTime } from "../../contract/duration.js";
import { pathTest } from "../../contract/paths.js";
import { implement } from "../../contract/procedures.js";
import { sumUsage, type UsageRow } from "../../contract/records.js";
import type { Store } from "../../system/store/store.js";
import { reachOf } from "../agents/reach.js";
import type { Roster } from "../agents/roster.js";

const SUMS = `
  SELECT agent, path, provider, model, date(at, 'localtime') AS day,
    sum(input) AS input, sum(output) AS output, sum(cache_read) AS cache_read, sum(cache_write) AS cache_write
  FROM usage WHERE at >= ?
  GROUP BY 1, 2, 3, 4, 5`;

export function usageProcedures({ store, roster }: { store: Store; roster: Roster }) {
  return implement({
    "usage.sum": ({ input: { pattern, by, since }, context }) => {
      const matches = pathTest(pattern, context.caller.scope);
      const reaches = reachOf(context.caller, roster);
      const rows = store.all<Required<UsageRow> & { agent: string }>(SUMS, isoTime(ago(since)));
      return sumUsage(
        rows.filter(({ path, agent }) => matches(path) && reaches(agent)),
        by,
      );
    },
  });
}
