import type { Output } from "../../../contract/index.js";
import type { UsageGroup } from "../../../contract/records.js";
import { command } from "../command.js";
import { table } from "../output.js";

const counts = ({ input, output, cache_read, cache_write }: Output<"usage.sum">["total"]) =>
  [input, output, cache_read, cache_write].map(String);

export const usage = command({
  name: "usage",
  summary: "Sum tokens by path, provider, model and day",
  args: ["[PATTERN]"],
  options: {
    by: { value: "GROUPS", help: "Any of path, provider, model and day, with commas (default: all four)" },
    since: { value: "DURATION", help: "Only this far back, such as 7d" },
  },
  examples: ["orcr usage", 'orcr usage "review/**" --by model,day --since 7d'],
  async run({ client, options: { by: groups = "path,provider,model,day", since }, args: [pattern] }) {
    const by = groups.split(",").map((name) => name.trim()) as UsageGroup[];
    const result = await client.call("usage.sum", { pattern, by, since });
    const text = table([
      [...by.map((name) => name.toUpperCase()), "INPUT", "OUTPUT", "CACHE READ", "CACHE WRITE"],
      ...result.rows.map((row) => [...by.map((name) => row[name] ?? ""), ...counts(row)]),
      [...by.map((_, column) => (column === 0 ? "total" : "")), ...counts(result.total)],
    ]);
    return { result, text };
  },
});
