import { z } from "zod";
import { GC_MODES, PERMISSION_MODES, TERMINAL_NAMES } from "../../contract/agent.js";
import { messageOf } from "../../contract/errors.js";
import { resolvePattern } from "../../contract/paths.js";
import { duration } from "../../contract/schemas/fields.js";

/** What a configuration can name, which only the layers above this one know. */
export interface Vocabulary {
  providers: readonly string[];
  /** Whether the text is the first words of one shell command. */
  isPlainCommand(text: string): boolean;
}

const text = z.string("must be a string");
const word = text.regex(/\S/, "must not be empty");
const whole = (least: number) => {
  const rule = `must be a whole number, ${least} or more`;
  return z.int(rule).min(least, rule);
};
const oneOf = <const T extends readonly string[]>(values: T) => z.enum(values, `must be one of ${values.join(", ")}`);
const listOf = <T extends z.ZodType>(item: T) => z.array(item, "must be a list");
const section = <T extends z.ZodRawShape>(shape: T) => z.object(shape, "must be an object");
/** A section in which each key names a provider. */
const byProvider = <T extends z.ZodType>(value: T) => section({}).catchall(value);

const agentPattern = text.check((context) => {
  try {
    resolvePattern(context.value, "");
  } catch (error) {
    context.issues.push({ code: "custom", input: context.value, message: `is no pattern: ${messageOf(error)}` });
  }
});

/** A rule with such a character looks right, and never matches. */
const visible = word.refine(
  (value) => value === value.trim() && !/[^\S ]|\p{Cf}/u.test(value),
  "must have no space at either end, and no no-break space or invisible character",
);

const leadingWords = ({ isPlainCommand }: Vocabulary) =>
  visible.refine(
    isPlainCommand,
    'must be the first words of one command, such as "npm test", with no wildcard, variable or operator',
  );

// picomatch never returns from a pattern that ends in several.
const filePattern = visible.refine(
  (glob) => !/\\\/*$/.test(glob),
  "must not end in a backslash: folders are separated by /",
);

// A misspelt key would widen a rule, so here it is an error and not a warning.
const rule = (vocabulary: Vocabulary) =>
  z
    .strictObject(
      {
        tool: visible,
        command: leadingWords(vocabulary).optional(),
        path: filePattern.optional(),
        agents: agentPattern.optional(),
      },
      "must be an object with only the keys tool, command, path and agents",
    )
    // Such a rule would never match, and a deny rule that never matches is a hole.
    .refine(
      ({ tool, command }) => !command || !["read", "edit", "fetch", "mcp"].includes(tool),
      'can have a command only with the tool "shell"',
    )
    .refine(
      ({ tool, path }) => !path || !["fetch", "mcp"].includes(tool),
      "can have a path only with a tool that uses files",
    );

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
});

export const sessionName = text.regex(
  /^(?!\.\.?$)[A-Za-z0-9._-]{1,64}$/,
  "must be a session name: 1 to 64 letters, digits, dots, hyphens and underscores",
);

const host = visible
  .regex(
    /^(\[[\da-f:.]+\]|(\*\.)?[\p{L}\d_-]+(\.[\p{L}\d_-]+)*\.?)(:([1-9]\d{0,3}|[1-5]\d{4}|6[0-4]\d{3}|65[0-4]\d\d|655[0-2]\d|6553[0-5]))?$/iu,
    'must be a host, such as "registry.npmjs.org", "*.github.com" or "localhost:5432", with no scheme or path',
  )
  .refine((name) => !/^(localhost|127\.0\.0\.1|\[::1\])$/i.test(name), 'must have a port, as in "localhost:5432"');

// A misspelt `hide` would leave a secret readable, so here too an unknown key is an error.
export const sandboxSettings = z.strictObject(
  {
    enabled: z.boolean("must be true or false").default(true),
    hide: listOf(filePattern).default([]),
    write: listOf(
      visible.refine(
        (path) => !/[*?]/.test(path.replace(/\/\*\*$/, "")),
        "must be a folder or a file, with no wildcard",
      ),
    ).default([]),
    network: listOf(host).default([]),
  },
  "must be an object with only the keys enabled, hide, write and network",
);

export const configSchema = (vocabulary: Vocabulary) =>
  section({
    terminal: oneOf(["auto", ...TERMINAL_NAMES]).default("auto"),
    defaults: section({
      agent: word.default("claude"),
      model: text.default(""),
      effort: text.default(""),
      gc: oneOf(GC_MODES).default("auto"),
      permissions: oneOf(PERMISSION_MODES).default("ask"),
      providers: byProvider(providerDefaults).prefault({}),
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
      approval_ttl: duration.default("1h"),
    }).prefault({}),
    integrations: byProvider(tuning).prefault({}),
    permissions: section({
      allow: listOf(rule(vocabulary)).default([]),
      deny: listOf(rule(vocabulary)).default([]),
    }).prefault({}),
    sandbox: sandboxSettings.prefault({}),
    limits: section({ max_depth: whole(1).default(4), max_children: whole(0).default(50) }).prefault({}),
    worker: section({
      /** Empty means the folder that the worker starts in. */
      roots: listOf(word).default([]),
      max_permissions: oneOf(PERMISSION_MODES).default("ask"),
    }).prefault({}),
    logs: section({ max_bytes: whole(1024).default(10 * 2 ** 20), max_files: whole(1).default(5) }).prefault({}),
    /** An empty command means none. */
    notify: section({ command: listOf(text).default([]) }).prefault({}),
  });

export type Config = z.output<ReturnType<typeof configSchema>>;
export type Tuning = z.output<typeof tuning>;
export type ProviderDefaults = z.output<typeof providerDefaults>;
export type PermissionRule = z.output<ReturnType<typeof rule>>;
