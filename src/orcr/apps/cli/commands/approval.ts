import { formatDuration } from "../../../../duration.js";
import type { Approval } from "../../../contract/schemas/approval.js";
import { exactly, oneLine } from "../../../contract/text.js";
import { command } from "../command.js";
import { note, table } from "../output.js";

const SHORT_ID = 8;

const row = ({ id, path, tool, summary, requested_at }: Approval) =>
  [id.slice(0, SHORT_ID), path, formatDuration(Date.now() - Date.parse(requested_at)), tool, summary].map(oneLine);

function details(approval: Approval): string {
  const { id, status, path, tool, reasons, expires_at, decided_by, comment, input } = approval;
  const decision = decided_by
    ? [["decided by", decided_by + (comment ? `: ${comment}` : "")]]
    : [["expires", expires_at]];
  const facts = [
    ["id", id],
    ["status", status],
    ["agent", path],
    ["tool", tool],
    ["why", reasons.join(" ")],
    ...decision,
  ];
  // Whatever reads this decides on it, so it is defused for a pipe too.
  return `${table(facts.map((fact) => fact.map(oneLine)))}\n\n${exactly(JSON.stringify(input ?? null, null, 2))}`;
}

export const ls = command({
  name: "approval ls",
  summary: "List what waits for your approval",
  examples: ["orcr approval ls"],
  async run({ client, json }) {
    const result = await client.call("approval.ls", {});
    if (result.approvals.length > 0) {
      return { result, text: table([["ID", "AGENT", "FOR", "TOOL", "WANTS"], ...result.approvals.map(row)]) };
    }
    if (!json) note("Nothing waits for approval.");
    return { result };
  },
});

export const show = command({
  name: "approval show",
  summary: "Show the exact call that an agent wants to make",
  args: ["ID"],
  examples: ["orcr approval show 3f9a1c2e"],
  async run({ client, args: [id = ""] }) {
    const result = await client.call("approval.show", { id });
    return { result, text: details(result.approval) };
  },
});

export const approve = command({
  name: "approval approve",
  summary: "Let a call go ahead, once",
  args: ["ID"],
  examples: ["orcr approval approve 3f9a1c2e"],
  async run({ client, args: [id = ""] }) {
    const result = await client.call("approval.approve", { id });
    return { result, text: oneLine(`approved for ${result.approval.path}: ${result.approval.summary}`) };
  },
});

export const deny = command({
  name: "approval deny",
  summary: "Refuse a call",
  args: ["ID"],
  options: { message: { short: "m", value: "REASON", help: "What the agent is told" } },
  examples: ['orcr approval deny 3f9a1c2e -m "Use the staging database"'],
  async run({ client, options, args: [id = ""] }) {
    const result = await client.call("approval.deny", { id, reason: options.message });
    return { result, text: oneLine(`denied for ${result.approval.path}: ${result.approval.summary}`) };
  },
});
