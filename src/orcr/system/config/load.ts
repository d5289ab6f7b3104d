import type { z } from "zod";
import { nearestName } from "../../../core/internal.js";
import { type ErrorDetails, environmentError } from "../../contract/errors.js";
import type { Env } from "../../contract/protocol.js";
import type { Home } from "../home.js";
import { readJsonFile } from "./json.js";
import type { PermissionRule, Vocabulary } from "./schema.js";
import { type Config, configSchema, providerDefaults, providersIn, sessionName, tuning } from "./schema.js";
import { isRecord, unknownKeyWarnings } from "./unknown-keys.js";

export type ValueSource = "default" | "file" | "env";
export interface Sources {
  [key: string]: ValueSource | Sources;
}

export interface LoadedConfig {
  config: Config;
  /** Where each value came from, in the shape of the file. */
  sources: Sources;
  warnings: string[];
}

const invalid = (message: string, details?: ErrorDetails) => environmentError("config_invalid", message, details);

function validate(schema: z.ZodType<Config>, raw: unknown, file: string): Config {
  const parsed = schema.safeParse(raw, { reportInput: true });
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.slice(0, 20).map(({ path, message, input }) => {
    const found = input === undefined ? "" : ` (found ${JSON.stringify(input).slice(0, 80)})`;
    return `${path.join(".") || "The top level"} ${message}${found}`;
  });
  throw invalid(`${file}: ${problems.join("; ")}.`, { file, problems });
}

function sourcesOf(value: Record<string, unknown>, file: unknown, env: unknown): Sources {
  const at = (given: unknown, key: string) => (isRecord(given) ? given[key] : undefined);
  const source = (key: string, child: unknown): ValueSource | Sources => {
    if (isRecord(child)) return sourcesOf(child, at(file, key), at(env, key));
    if (at(env, key) !== undefined) return "env";
    return at(file, key) === undefined ? "default" : "file";
  };
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, source(key, child)]));
}

/** A rule that names only a tool is seldom meant to allow all that the tool can do. */
const sweepingRules = (allow: PermissionRule[], key: string) =>
  allow.flatMap(({ tool, command, path }, index) =>
    ["shell", "*"].includes(tool) && !command && !path
      ? `${key}[${index}] names no command, so it allows everything: every command runs unasked, outside any sandbox.`
      : [],
  );

function herdrOverrides(env: Env): Partial<Config["herdr"]> {
  const { ORCR_HERDR_BIN: bin, ORCR_HERDR_SESSION: session } = env;
  const problem = session && sessionName.safeParse(session).error?.issues[0]?.message;
  if (problem) throw invalid(`ORCR_HERDR_SESSION ${problem}.`);
  return { ...(bin && { bin }), ...(session && { session }) };
}

/** The file's values over the defaults, and the environment's over both. Throws `config_invalid`. */
export function loadConfig(home: Home, env: Env, vocabulary: Vocabulary): LoadedConfig {
  const schema = configSchema(vocabulary);
  const raw = readJsonFile(home.config, invalid, {});
  const config = validate(schema, raw, home.config);
  const providers = providersIn(config, vocabulary.providers);
  const warnings = unknownKeyWarnings(schema, raw, providers);
  const { agent } = config.defaults;
  if (!providers.includes(agent)) {
    warnings.push(`defaults.agent ("${agent}") is no known provider. Did you mean "${nearestName(agent, providers)}"?`);
  }
  warnings.push(...sweepingRules(config.permissions.allow, "permissions.allow"));
  for (const [folder, { permissions }] of Object.entries(config.projects)) {
    warnings.push(...sweepingRules(permissions.allow, `projects[${folder}].permissions.allow`));
  }
  const herdr = herdrOverrides(env);
  Object.assign(config.herdr, herdr);
  for (const provider of providers) {
    config.integrations[provider] ??= tuning.parse({});
    config.defaults.providers[provider] ??= providerDefaults.parse({});
  }

  const loaded = { config, sources: sourcesOf(config, raw, { herdr }), warnings };
  const { max } = config.concurrency;
  for (const [provider, cap] of Object.entries(config.concurrency)) {
    if (cap <= max) continue;
    config.concurrency[provider] = max;
    if (isSet(loaded, "concurrency", provider)) {
      warnings.push(`concurrency.${provider} (${cap}) is above concurrency.max, so it is clamped to ${max}.`);
    }
  }
  return loaded;
}

/** Whether the user set the key at `path`, or any key beneath it. */
export function isSet({ sources }: LoadedConfig, ...path: string[]): boolean {
  const anySet = (node: ValueSource | Sources | undefined): boolean =>
    typeof node === "object" ? Object.values(node).some(anySet) : node !== undefined && node !== "default";
  let node: ValueSource | Sources | undefined = sources;
  for (const key of path) node = typeof node === "object" ? node[key] : undefined;
  return anySet(node);
}
