import { ago, isoTime } from "../../contract/duration.js";
import type { Params, Result } from "../../contract/index.js";
import { pathTest } from "../../contract/paths.js";
import { implement } from "../../contract/procedures.js";
import type { Store } from "../../system/store/store.js";

const COUNTS = ["input", "output", "cache_read", "cache_write"] as const;

type Tokens = Result<"usage.sum">["total"];
type UsageRow = Tokens & Record<Params<"usage.sum">["by"][number], string>;

const SUMS = `
  SELECT path, provider, model, date(at, 'localtime') AS day,
    sum(input) AS input, sum(output) AS output, sum(cache_read) AS cache_read, sum(cache_write) AS cache_write
  FROM usage WHERE at >= ?
  GROUP BY 1, 2, 3, 4`;

const noTokens = (): Tokens => ({ input: 0, output: 0, cache_read: 0, cache_write: 0 });

export function usageProcedures({ store }: { store: Store }) {
  return implement({
    "usage.sum": ({ input: { pattern, by, since }, context }) => {
      const matches = pathTest(pattern, context.caller.scope);
      const from = isoTime(ago(since));
      const groups = new Map<string, Tokens>();
      const total = noTokens();
      for (const found of store.all<UsageRow>(SUMS, from).filter(({ path }) => matches(path))) {
        const key = by.map((name) => found[name]).join("\0");
        const group = groups.get(key) ?? {
          ...Object.fromEntries(by.map((name) => [name, found[name]])),
          ...noTokens(),
        };
        groups.set(key, group);
        for (const sums of [group, total]) for (const count of COUNTS) sums[count] += found[count];
      }
      return { rows: [...groups].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, group]) => group), total };
    },
  });
}
