import { invalidRequest } from "../../../contract/errors.js";
import type { Output } from "../../../contract/index.js";
import { command } from "../command.js";
import { declined, declines, YES } from "../input.js";

const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const summary = ({ agents, runs, loops, tasks }: Output<"prune">) =>
  `${tasks ? `${counted(tasks, "task")}, ` : ""}${counted(agents, "agent")}, ${counted(runs, "run")} and ${counted(loops, "loop")}`;

const auditLines = ({ rows, approvals, problems }: NonNullable<Output<"prune">["audit"]>) => [
  `Removed ${counted(rows, "audit row")} and ${counted(approvals, "approval")}.`,
  ...problems.map((problem) => `Kept the rest of a chain, as evidence: ${problem}`),
];

export const prune = command({
  name: "prune",
  summary: "Delete ended agents, runs, loops and tasks, with their data",
  options: {
    "older-than": { value: "DURATION", help: "Only what ended longer ago than this, such as 30d (required)" },
    "dry-run": { help: "Only say how much would go" },
    audit: { help: "Also delete the audit rows and finished approvals of that age" },
    ...YES,
  },
  examples: ["orcr prune --older-than 30d --dry-run", "orcr prune --older-than 30d -y"],
  async run({ client, options, json }) {
    const { "older-than": olderThan, "dry-run": dryRun, audit } = options;
    if (olderThan === undefined) throw invalidRequest("Say how old with --older-than, such as --older-than 30d.");
    const question = async () => {
      const doomed = summary(await client.call("prune", { olderThan, dryRun: true }));
      return `Delete ${doomed}, with their data${audit ? ", and the audit trail of that age" : ""}?`;
    };
    if (!dryRun && (await declines({ options, json }, question))) return declined("removed");
    const result = await client.call("prune", { olderThan, dryRun, audit });
    const lines = [
      `${dryRun ? "Would remove" : "Removed"} ${summary(result)}.`,
      ...result.kept.map(({ path, uuid, reason }) => `Kept ${path} (${uuid}): ${reason}`),
      ...(result.audit ? auditLines(result.audit) : []),
    ];
    return { result, text: lines.join("\n") };
  },
});
