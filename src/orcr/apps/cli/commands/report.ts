import type { Output } from "../../../contract/index.js";
import type { Budget, Spend } from "../../../contract/schemas/budget.js";
import { oneLine, shorten } from "../../../contract/text.js";
import { command } from "../command.js";
import { note, table } from "../output.js";

const ROWS_SHOWN = 50;
const COSTS_SHOWN = 5;
const REASON_LENGTH = 240;

const count = (number: number) => number.toLocaleString("en-US");
const money = (dollars: number) => `$${dollars.toFixed(dollars > 0 && dollars < 0.01 ? 4 : 2)}`;

function spendText({ tokens, dollars, unpriced }: Spend): string {
  if (unpriced.length === 0) return `${count(tokens)} tokens, ${money(dollars)}`;
  return `${count(tokens)} tokens${dollars > 0 ? `, over ${money(dollars)}` : ""}`;
}

const budgetRow = ({ pattern, tokens, max_tokens, dollars, max_dollars, held }: Budget) => [
  pattern,
  max_tokens === null ? count(tokens) : `${count(tokens)} of ${count(max_tokens)}`,
  max_dollars === null ? money(dollars) : `${money(dollars)} of ${money(max_dollars)}`,
  held ?? "",
];

function section(title: string, rows: string[][], most = ROWS_SHOWN): string[] {
  if (rows.length === 0) return [];
  const cells = rows
    .slice(0, most)
    .map((row) => row.map((cell) => oneLine(shorten(cell.replace(/\s+/g, " "), REASON_LENGTH))));
  const more = rows.length > most ? `\nand ${rows.length - most} more, which --json lists` : "";
  return [`${title}\n${(table(cells) + more).replace(/^/gm, "  ")}`];
}

function reportText(report: Output<"report">, since: string): string {
  const { landed, unchanged, ready, failed, waiting, refused, cost, budgets } = report;
  const why = ({ path, reason }: { path: string; reason: string }) => [path, reason];
  const unpriced = cost.unpriced.length > 0 ? ` (prices has no ${oneLine(cost.unpriced.join(", "))})` : "";
  return [
    `In the last ${since}: ${landed.length} landed, ${ready.length} to review, ${failed.length} failed, ${waiting.length} not done.`,
    ...section(
      "Landed",
      landed.map(({ path, branch, commit }) => [path, commit.slice(0, 10), `on ${branch}`]),
    ),
    ...section(
      "Changed nothing",
      unchanged.map(({ path }) => [path]),
    ),
    ...section("Waiting for review (orcr worktree diff, then land or discard)", ready.map(why)),
    ...section("Failed", failed.map(why)),
    ...section("Not done", waiting.map(why)),
    ...section(
      `Refused${report.refused_truncated ? " (only the latest; see orcr audit)" : ""}`,
      refused.map(({ path, what, by, times }) => [path, `${times}×`, `by ${by}`, what]),
    ),
    ...section(
      `Cost: ${spendText(cost)}${unpriced}`,
      cost.paths.map((spend) => [spend.path, spendText(spend)]),
      COSTS_SHOWN,
    ),
    ...section("Budgets today (tokens, dollars)", budgets.map(budgetRow)),
  ].join("\n\n");
}

export const report = command({
  name: "report",
  summary: "Say what landed, what waits, what failed, what was refused, and what it cost",
  args: ["[PATTERN]"],
  options: { since: { value: "DURATION", help: "How far back to look (default 24h)" } },
  examples: ["orcr report --since 12h", 'orcr report "nightly/**" --json'],
  async run({ client, options: { since = "24h" }, args: [pattern] }) {
    const result = await client.call("report", { pattern, since });
    return { result, text: reportText(result, since) };
  },
});

export const budgets = command({
  name: "budget ls",
  summary: "List the daily budgets, with what each has used today",
  examples: ["orcr budget ls"],
  async run({ client, json }) {
    const result = await client.call("budget.ls", {});
    if (result.budgets.length > 0)
      return { result, text: table([["PATTERN", "TOKENS", "DOLLARS", ""], ...result.budgets.map(budgetRow)]) };
    if (!json) note("No budgets. Set them under budgets in config.json.");
    return { result };
  },
});
