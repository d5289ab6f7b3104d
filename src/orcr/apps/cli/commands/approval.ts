import { formatDuration } from "../../../../duration.js";
import type { Output } from "../../../contract/index.js";
import type { Approval, RuleScope } from "../../../contract/schemas/approval.js";
import { exactly, oneLine, ruleText } from "../../../contract/text.js";
import { command } from "../command.js";
import { note, table } from "../output.js";

const SHORT_ID = 8;

const row = ({ id, path, cwd, tool, summary, requested_at }: Approval) =>
  [id.slice(0, SHORT_ID), path, cwd ?? "", formatDuration(Date.now() - Date.parse(requested_at)), tool, summary].map(
    oneLine,
  );

function details(approval: Approval): string {
  const { id, status, path, cwd, targets, tool, reasons, expires_at, decided_by, comment, input } = approval;
  const decision = decided_by
    ? [["decided by", decided_by + (comment ? `: ${comment}` : "")]]
    : [["expires", expires_at]];
  const facts = [
    ["id", id],
    ["status", status],
    ["agent", path],
    ...(cwd ? [["folder", cwd]] : []),
    ["tool", tool],
    ...targets.map((target) => ["real target", target]),
    ["why", reasons.join(" ")],
    ...decision,
  ];
  // Whatever reads this decides on it, so it is defused for a pipe too.
  return `${table(facts.map((fact) => fact.map(oneLine)))}\n\n${exactly(JSON.stringify(input ?? null, null, 2))}`;
}

const approvedLines = ({ approval, rules }: Output<"approval.approve">) => [
  oneLine(`approved for ${approval.path}: ${approval.summary}`),
  ...rules.map((rule) => `saved ${ruleText(rule)}`),
];

export const ls = command({
  name: "approval ls",
  summary: "List what waits for your approval",
  examples: ["orcr approval ls"],
  async run({ client, json }) {
    const result = await client.call("approval.ls", {});
    if (result.approvals.length > 0) {
      return { result, text: table([["ID", "AGENT", "FOLDER", "FOR", "TOOL", "WANTS"], ...result.approvals.map(row)]) };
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
  summary: "Let calls go ahead, once or always",
  args: ["ID..."],
  options: {
    always: {
      value: "SCOPE",
      help: "Also save the narrowest rule that covers each call, for its agent or its project",
    },
  },
  examples: ["orcr approval approve 3f9a1c2e", "orcr approval approve 3f9a1c2e 8b20d7aa --always project"],
  async run({ client, options, args }) {
    const ids = [...new Set(args)];
    const always = options.always as RuleScope | undefined;
    // A mistyped id stops the command before anything is approved.
    if (ids.length > 1) await Promise.all(ids.map((id) => client.call("approval.show", { id })));
    const results: Output<"approval.approve">[] = [];
    for (const id of ids) {
      const result = await client.call("approval.approve", { id, always }).catch((error) => {
        for (const line of results.flatMap(approvedLines)) note(line);
        throw error;
      });
      results.push(result);
    }
    const all = { approvals: results.map(({ approval }) => approval), rules: results.flatMap(({ rules }) => rules) };
    return { result: ids.length > 1 ? all : results[0], text: results.flatMap(approvedLines).join("\n") };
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
