import { invalidRequest, OrcrError } from "../../contract/errors.js";
import { implement } from "../../contract/procedures.js";
import type { SavedRule } from "../../contract/schemas/approval.js";
import type { RuleRepository } from "./rule-repository.js";

function ruleNamed(text: string, saved: SavedRule[]): SavedRule {
  // The audit trail calls a saved rule `rule:ID`.
  const start = text.replace(/^rule:/, "");
  const [rule, other] = start ? saved.filter(({ id }) => id.startsWith(start)) : [];
  if (other) throw invalidRequest(`"${text}" is the start of several ids. Give more of it.`);
  if (!rule) throw new OrcrError("not_found", `There is no saved rule "${start}". See: orcr rule ls`);
  return rule;
}

export const ruleProcedures = ({ rules }: { rules: RuleRepository }) =>
  implement({
    "rule.ls": () => ({ rules: rules.saved() }),

    "rule.rm": ({ input: { ids } }) => {
      const saved = rules.saved();
      const found = [...new Set(ids.map((id) => ruleNamed(id, saved)))];
      rules.remove(found);
      return { rules: found };
    },
  });
