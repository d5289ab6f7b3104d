import { z } from "zod";
import { pathTest, procedure, READS } from "../../api/base.js";
import { ago, isoTime } from "../../contract/duration.js";
import { duration, pattern } from "../../contract/schemas/fields.js";

const GROUPS = ["path", "provider", "model", "day"] as const;
const COUNTS = ["input", "output", "cache_read", "cache_write"] as const;

const tokens = z.object({ input: z.number(), output: z.number(), cache_read: z.number(), cache_write: z.number() });
const label = z.string().optional();
const row = tokens.extend({ path: label, provider: label, model: label, day: label });

type Tokens = z.output<typeof tokens>;
type Row = Tokens & Record<(typeof GROUPS)[number], string>;

const SUMS = `
  SELECT agents.path, agents.provider, used.value ->> 'model' AS model,
    date(turns.ended_at, 'localtime') AS day,
    sum(used.value ->> 'input') AS input, sum(used.value ->> 'output') AS output,
    sum(used.value ->> 'cacheRead') AS cache_read, sum(used.value ->> 'cacheWrite') AS cache_write
  FROM turns CROSS JOIN agents ON agents.uuid = turns.agent, json_each(turns.usage) AS used
  WHERE turns.ended_at >= ?
  GROUP BY 1, 2, 3, 4`;

const noTokens = (): Tokens => ({ input: 0, output: 0, cache_read: 0, cache_write: 0 });

export const sum = procedure("Sum the tokens of finished turns by path, provider, model and day.", READS)
  .input(
    z.strictObject({
      pattern,
      by: z
        .array(z.enum(GROUPS))
        .min(1)
        .default([...GROUPS]),
      since: duration.optional().describe('Only this far back, such as "7d"'),
    }),
  )
  .output(z.object({ rows: z.array(row), total: tokens }))
  .handler(({ input: { pattern, by, since }, context }) => {
    const matches = pathTest(context, pattern);
    const from = isoTime(ago(since));
    const groups = new Map<string, Tokens>();
    const total = noTokens();
    for (const found of context.server.store.all<Row>(SUMS, from).filter(({ path }) => matches(path))) {
      const key = by.map((name) => found[name]).join("\0");
      const group = groups.get(key) ?? { ...Object.fromEntries(by.map((name) => [name, found[name]])), ...noTokens() };
      groups.set(key, group);
      for (const sums of [group, total]) for (const count of COUNTS) sums[count] += found[count];
    }
    return { rows: [...groups].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, group]) => group), total };
  });
