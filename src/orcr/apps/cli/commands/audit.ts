import type { Input, Output } from "../../../contract/index.js";
import { oneLine } from "../../../contract/text.js";
import { command, parseCount } from "../command.js";
import { note, table } from "../output.js";

const row = ({ at, caller, action, outcome, by, where, summary, worker }: Output<"audit.ls">["entries"][number]) =>
  [at, worker ? `${caller} on ${worker}` : caller, action, outcome, by ?? "", where ?? "", summary ?? ""].map(oneLine);

export const audit = command({
  name: "audit",
  summary: "Show who asked for what, and who or what decided",
  args: ["[PATTERN]"],
  options: {
    outcome: { value: "OUTCOME", help: "Only allowed, refused, asked, approved, denied, withdrawn or failed" },
    since: { value: "DURATION", help: "Only this far back, such as 12h" },
    limit: { value: "N", help: "The most entries to show (default 100, at most 10000)" },
    verify: { help: "Check that the trail has not been altered, in place of listing it" },
  },
  examples: ["orcr audit", 'orcr audit "review/**" --outcome refused --since 12h', "orcr audit --verify"],
  async run({ client, options: { verify, limit, ...filter }, args: [pattern], json }) {
    if (verify) {
      const result = await client.call("audit.verify", {});
      const text = result.ok ? `All ${result.rows} rows are intact.` : result.problems.join("\n");
      return { result, text, exitCode: result.ok ? 0 : 1 };
    }
    const input = { ...filter, pattern, limit: parseCount(limit, "--limit") } as Input<"audit.ls">;
    const result = await client.call("audit.ls", input);
    if (json) return { result };
    if (result.truncated) note("Older entries are left out. Narrow the search, or raise --limit.");
    return {
      result,
      text: table([["TIME", "CALLER", "ACTION", "OUTCOME", "BY", "WHERE", "DETAIL"], ...result.entries.map(row)]),
    };
  },
});
