import { existsSync } from "node:fs";
import { checkConfig, showConfig } from "../../../client/local/config.js";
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
  name: "config show",
  summary: "Show each setting and where it comes from",
  examples: ["orcr config show", "orcr config show --json"],
  async run({ client, json }) {
    const result = showConfig(client);
    if (!json) result.warnings.forEach(warn);
    return { result, text: table([["KEY", "SOURCE", "VALUE"], ...rows(result.config, result.sources)]) };
  },
});

export const check = command({
  name: "config check",
  summary: "Validate config.json",
  examples: ["orcr config check"],
  async run({ client }) {
    const result = checkConfig(client);
    result.warnings.forEach(warn);
    const { file } = result;
    return { result, text: existsSync(file) ? `${file} is valid.` : `There is no ${file}; the defaults apply.` };
  },
});
