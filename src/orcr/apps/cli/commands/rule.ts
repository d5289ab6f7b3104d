import type { SavedRule } from "../../../contract/schemas/approval.js";
import { oneLine, ruleText } from "../../../contract/text.js";
import { command } from "../command.js";
import { note, table } from "../output.js";

const row = ({ id, scope, path, project, rule }: SavedRule) =>
  [id, scope, project ?? path ?? "", JSON.stringify(rule)].map(oneLine);

export const ls = command({
  name: "rule ls",
  summary: "List the allow rules saved with approve --always",
  examples: ["orcr rule ls"],
  async run({ client, json }) {
    const result = await client.call("rule.ls", {});
    if (result.rules.length > 0)
      return { result, text: table([["ID", "SCOPE", "FOR", "ALLOWS"], ...result.rules.map(row)]) };
    if (!json) note("No rule is saved. Save one with: orcr approval approve ID --always project");
    return { result };
  },
});

export const rm = command({
  name: "rule rm",
  summary: "Remove saved allow rules",
  args: ["ID..."],
  examples: ["orcr rule rm 7c01b9e4"],
  async run({ client, args: ids }) {
    const result = await client.call("rule.rm", { ids });
    return { result, text: result.rules.map((rule) => `removed ${ruleText(rule)}`).join("\n") };
  },
});
