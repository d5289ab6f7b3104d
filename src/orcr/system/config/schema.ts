import type { z } from "zod";
import { GC_MODES, PERMISSION_MODES, TERMINAL_NAMES } from "../../contract/agent.js";
import { duration } from "../../contract/schemas/fields.js";
import { budgets, prices } from "./budgets.js";
import { listOf, oneOf, section, text, type Vocabulary, whole, word } from "./fields.js";
import { permissions, projects, reachableHosts, sandboxSettings } from "./permissions.js";

export type { PermissionRule } from "./permissions.js";
export type { Vocabulary };

/** A section in which each key names a provider. */
const byProvider = <T extends z.ZodType>(value: T) => section({}).catchall(value);

export const tuning = section({
  fast_turn_grace_ms: whole(0).default(2500),
  idle_stable_ms: whole(0).default(1200),
  transcript_settle_ms: whole(0).default(1500),
  transcript_freshness_timeout_ms: whole(0).default(15_000),
  shutdown_grace_ms: whole(0).default(5000),
});

export const providerDefaults = section({
  model: text.default(""),
  effort: text.default(""),
  bin: text.default(""),
  args: listOf(text).default([]),
  /** The command of a program that speaks the Agent Client Protocol. Empty means none. */
  acp: listOf(text)
    .refine(([program]) => program?.trim() !== "", "must begin with a program")
    .default([]),
  hosts: reachableHosts,
  state: listOf(text.regex(/^~?\/[^*?\0]+$/, 'must be an absolute path with no wildcard, such as "~/.goose"')).default(
    [],
  ),
});

/** `max` is taken in `concurrency`. */
const PROVIDER_NAME = /^(?!max$)[a-z][a-z0-9_-]{0,63}$/i;

const providers = byProvider(providerDefaults).check(({ value, issues }) => {
  for (const [name, { acp }] of Object.entries(value)) {
    const message = 'is no name for a provider: use a letter and then letters, digits, "-" and "_", and not "max"';
    if (acp.length > 0 && !PROVIDER_NAME.test(name))
      issues.push({ code: "custom", input: undefined, path: [name], message });
  }
});

/** The built-in providers, and those that the configuration adds. */
export const providersIn = ({ defaults }: Config, builtIn: readonly string[]): string[] => [
  ...new Set([...builtIn, ...Object.keys(defaults.providers).filter((name) => defaults.providers[name]?.acp.length)]),
];

export const sessionName = text.regex(
  /^(?!\.\.?$)[A-Za-z0-9._-]{1,64}$/,
  "must be a session name: 1 to 64 letters, digits, dots, hyphens and underscores",
);

/** What `notify.on` picks from. */
const OCCASIONS = ["blocked", "approval", "run_failed", "answer", "crash", "timeout", "budget", "task"] as const;

export const configSchema = (vocabulary: Vocabulary) =>
  section({
    terminal: oneOf(["auto", ...TERMINAL_NAMES]).default("auto"),
    defaults: section({
      agent: word.default("claude"),
      model: text.default(""),
      effort: text.default(""),
      gc: oneOf(GC_MODES).default("auto"),
      permissions: oneOf(PERMISSION_MODES).default("ask"),
      providers: providers.prefault({}),
    }).prefault({}),
    herdr: section({ bin: text.default(""), session: sessionName.default("orcr") }).prefault({}),
    concurrency: section({ max: whole(1).default(25), claude: whole(1).default(10) })
      .catchall(whole(1))
      .prefault({}),
    timings: section({
      idle_after: duration.default("5m"),
      kill_after: duration.default("10m"),
      gc_tick: duration.default("30s"),
      attach_lease_ttl: duration.default("30s"),
      run_term_grace: duration.default("10s"),
      max_starting: duration.default("2m"),
      max_silence: duration.default("5m"),
      max_check: duration.default("30m"),
      retry_after: duration.default("30s"),
      approval_ttl: duration.default("1h"),
    }).prefault({}),
    integrations: byProvider(tuning).prefault({}),
    permissions: permissions(vocabulary),
    sandbox: sandboxSettings.prefault({}),
    projects: projects(vocabulary).default({}),
    budgets: budgets.default({}),
    prices: prices.default({}),
    limits: section({ max_depth: whole(1).default(4), max_children: whole(0).default(50) }).prefault({}),
    worker: section({
      /** Empty means the folder that the worker starts in. */
      roots: listOf(word).default([]),
      max_permissions: oneOf(PERMISSION_MODES).default("ask"),
    }).prefault({}),
    logs: section({ max_bytes: whole(1024).default(10 * 2 ** 20), max_files: whole(1).default(5) }).prefault({}),
    /** An empty command means none. */
    notify: section({
      command: listOf(text).default([]),
      on: listOf(oneOf(OCCASIONS)).default(["blocked", "approval", "run_failed"]),
    }).prefault({}),
  });

export type Config = z.output<ReturnType<typeof configSchema>>;
export type Occasion = (typeof OCCASIONS)[number];
export type Tuning = z.output<typeof tuning>;
export type ProviderDefaults = z.output<typeof providerDefaults>;
export type AcpSettings = Partial<Pick<ProviderDefaults, "acp" | "hosts" | "state">>;
