import { OrcrError } from "../../contract/errors.js";
import { implement } from "../../contract/procedures.js";
import type { RuleRepository } from "./rule-repository.js";

export const ruleProcedures = ({ rules }: { rules: RuleRepository }) =>
  implement({
    "rule.ls": () => ({ rules: rules.saved() }),

    "rule.rm": ({ input: { ids } }) => {
      const saved = rules.saved();
      // The audit trail calls a saved rule `rule:ID`.
      const found = [...new Set(ids.map((id) => id.replace(/^rule:/, "")))].map((id) => {
        const rule = saved.find((one) => one.id === id);
        if (!rule) throw new OrcrError("not_found", `There is no saved rule "${id}". See: orcr rule ls`);
        return rule;
      });
      rules.remove(found);
      return { rules: found };
    },
  });
