import { existsSync } from "node:fs";
import { readConfig } from "../../../server/configuration.js";
import type { Sources } from "../../../system/config/load.js";
import { command } from "../command.js";
import { table, warn } from "../output.js";

function rows(values: object, sources: Sources, prefix = ""): string[][] {
  return Object.entries(values).flatMap(([key, value]) => {
    const source = sources[key] ?? "default";
    return typeof source === "string"
      ? [[prefix + key, source, JSON.stringify(value)]]
      : rows(value, source, `${prefix}${key}.`);
  });
}

export const show = command({
  examples: ["orcr config show", "orcr config show --json"],
  async run({ client: { home, env }, json }) {
    const result = readConfig(home, env);
    if (!json) result.warnings.forEach(warn);
    return { result, text: table([["KEY", "SOURCE", "VALUE"], ...rows(result.config, result.sources)]) };
  },
});

export const check = command({
  examples: ["orcr config check"],
  async run({ client: { home, env } }) {
    const { warnings } = readConfig(home, env);
    warnings.forEach(warn);
    const text = existsSync(home.config)
      ? `${home.config} is valid.`
      : `There is no ${home.config}; the defaults apply.`;
    return { result: { file: home.config, valid: true, warnings }, text };
  },
});
