import type { Output } from "../../api/types.js";
import { invalidRequest } from "../../errors.js";
import { command } from "../command.js";
import { canConfirm, confirm } from "../input.js";

const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const summary = ({ agents, runs, loops }: Output<"prune">) =>
  `${counted(agents, "agent")}, ${counted(runs, "run")} and ${counted(loops, "loop")}`;

export const prune = command({
  options: {
    "older-than": { value: "DURATION", help: "Only what ended longer ago than this, such as 30d (required)" },
    "dry-run": { help: "Only say how much would go" },
    yes: { short: "y", help: "Do not ask first; only a terminal is ever asked" },
  },
  examples: ["orcr prune --older-than 30d --dry-run", "orcr prune --older-than 30d -y"],
  async run({ client, options: { "older-than": olderThan, "dry-run": dryRun, yes }, json }) {
    if (olderThan === undefined) throw invalidRequest("Say how old with --older-than, such as --older-than 30d.");
    if (!dryRun && !yes && !json && canConfirm()) {
      const doomed = summary(await client.call("prune", { olderThan, dryRun: true }));
      if (!(await confirm(`Delete ${doomed}, with their data?`))) {
        return { result: {}, text: "Nothing was removed.", exitCode: 1 };
      }
    }
    const result = await client.call("prune", { olderThan, dryRun });
    const kept = result.kept.map(({ path, uuid, reason }) => `Kept ${path} (${uuid}): ${reason}`);
    return { result, text: [`${dryRun ? "Would remove" : "Removed"} ${summary(result)}.`, ...kept].join("\n") };
  },
});
