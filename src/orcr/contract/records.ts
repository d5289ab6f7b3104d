// Usage and audit entries, as one server gives them and as a client joins those of several. It loads no schema.

/** How many a listing has, unless it is told. */
export const AUDIT_ENTRIES = 100;

export const USAGE_GROUPS = ["path", "provider", "model", "day"] as const;
const COUNTS = ["input", "output", "cache_read", "cache_write"] as const;

export type UsageGroup = (typeof USAGE_GROUPS)[number];
type Tokens = Record<(typeof COUNTS)[number], number>;
export type UsageRow = Tokens & Partial<Record<UsageGroup, string>>;

const noTokens = (): Tokens => ({ input: 0, output: 0, cache_read: 0, cache_write: 0 });

export function sumUsage(rows: UsageRow[], by: readonly UsageGroup[]): { rows: UsageRow[]; total: Tokens } {
  const groups = new Map<string, UsageRow>();
  const total = noTokens();
  for (const row of rows) {
    const key = by.map((name) => row[name]).join("\0");
    const group = groups.get(key) ?? { ...Object.fromEntries(by.map((name) => [name, row[name]])), ...noTokens() };
    groups.set(key, group);
    for (const sums of [group, total]) for (const count of COUNTS) sums[count] += row[count];
  }
  return { rows: [...groups].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, group]) => group), total };
}
