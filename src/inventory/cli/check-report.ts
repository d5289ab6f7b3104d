import type { Change } from "../drift/compare.js";
import { EFFECTS } from "../drift/findings.js";
import { printable } from "../printable.js";
import { counted, jsonLines } from "./terminal.js";

export interface CheckResult {
  snapshotPath: string;
  /** The command that accepts the changes. */
  remedy: string;
  changes: Change[];
  fails(change: Change): boolean;
}

const placeOf = ({ capability, field }: Change) =>
  capability === undefined ? field : field === "capability" ? capability : `${capability} ${field}`;

const countsOf = (changes: readonly Change[]) =>
  EFFECTS.map((effect) => [effect, changes.filter((change) => change.effect === effect).length] as const);

function summary({ snapshotPath, remedy, changes }: CheckResult): string[] {
  if (changes.length === 0) return [`No drift from ${snapshotPath}.`];
  const counts = countsOf(changes).map(([effect, count]) => `${count} ${effect}`);
  return [
    `${counted(changes.length, "change")} from ${snapshotPath}: ${counts.join(", ")}.`,
    `To accept ${changes.length === 1 ? "it" : "them"}, run: ${remedy}`,
  ];
}

// A workflow command ends at a line break, and its properties at a comma or colon.
const githubData = (text: string) => printable(text).replaceAll("%", "%25");
const githubProperty = (text: string) => githubData(text).replaceAll(":", "%3A").replaceAll(",", "%2C");

export const CHECK_REPORTS = {
  text: (result: CheckResult) => [
    ...result.changes.map((change) => `${change.effect.padEnd(11)}${placeOf(change)}: ${change.message}`),
    ...(result.changes.length > 0 ? [""] : []),
    ...summary(result),
  ],
  json: ({ changes, fails }: CheckResult) =>
    jsonLines({ ok: !changes.some(fails), counts: Object.fromEntries(countsOf(changes)), changes }),
  github: (result: CheckResult) => [
    ...result.changes.map((change) => {
      const properties = `file=${githubProperty(result.snapshotPath)},title=Capability drift (${change.effect})`;
      const text = githubData(`${placeOf(change)}: ${change.message}`);
      return `::${result.fails(change) ? "error" : "notice"} ${properties}::${text}`;
    }),
    ...summary(result),
  ],
};
