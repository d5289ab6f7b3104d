// The keys `permissions`, `sandbox` and `projects`.
import { z } from "zod";
import { messageOf } from "../../contract/errors.js";
import { resolvePattern } from "../../contract/paths.js";
import { listOf, section, text, type Vocabulary, word } from "./fields.js";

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

const NOT_PLAIN = 'must be the first words of one command, such as "npm test", with no wildcard, variable or operator';

// picomatch never returns from a pattern that ends in several.
const filePattern = visible.refine(
  (glob) => !/\\\/*$/.test(glob),
  "must not end in a backslash: folders are separated by /",
);

const host = visible.regex(
  /^(\[[\da-f:.]+\]|(\*\.)?[\p{L}\d_-]+(\.[\p{L}\d_-]+)*\.?)(:([1-9]\d{0,3}|[1-5]\d{4}|6[0-4]\d{3}|65[0-4]\d\d|655[0-2]\d|6553[0-5]))?$/iu,
  'must be a host, such as "registry.npmjs.org", "*.github.com" or "localhost:5432", with no scheme or path',
);

export const reachableHosts = listOf(
  host.refine((name) => !/^(localhost|127\.0\.0\.1|\[::1\])$/i.test(name), 'must have a port, as in "localhost:5432"'),
).default([]);

// A misspelt key would widen a rule, so here it is an error and not a warning.
const rule = (vocabulary: Vocabulary) =>
  z
    .strictObject(
      {
        tool: visible,
        command: word.optional(),
        exact: z.boolean("must be true or false").optional(),
        host: host.optional(),
        path: filePattern.optional(),
        agents: agentPattern.optional(),
      },
      "must be an object with only the keys tool, command, exact, path, host and agents",
    )
    .check((context) => {
      const { command, exact } = context.value;
      if (command === undefined || exact) return;
      const problem = visible.safeParse(command).error?.issues[0]?.message;
      const message = problem ?? (vocabulary.isPlainCommand(command) ? undefined : NOT_PLAIN);
      if (message) context.issues.push({ code: "custom", input: command, path: ["command"], message });
    })
    .refine(({ command, exact }) => !exact || command, "can be exact only with a command")
    .refine(
      ({ tool, host, command, path }) => !host || !(command || path || /^(shell|read|edit|mcp)$/.test(tool)),
      'can have a host only with the tool "fetch" or "network"',
    )
    // Such a rule would never match, and a deny rule that never matches is a hole.
    .refine(
      ({ tool, command }) => !command || !["read", "edit", "fetch", "network", "mcp"].includes(tool),
      'can have a command only with the tool "shell"',
    )
    .refine(
      ({ tool, path }) => !path || !["fetch", "network", "mcp"].includes(tool),
      "can have a path only with a tool that uses files",
    );

const variableNames = listOf(
  text.regex(/^[\w*]+$/, 'must be the name of a variable, such as "NPM_TOKEN" or "STRIPE_*"'),
).default([]);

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
    network: reachableHosts,
    hide_env: variableNames,
    pass_env: variableNames,
  },
  "must be an object with only the keys enabled, hide, write, network, hide_env and pass_env",
);

const ruleLists = (vocabulary: Vocabulary) => ({
  allow: listOf(rule(vocabulary)).default([]),
  deny: listOf(
    rule(vocabulary).refine(({ exact }) => !exact, "cannot be exact: a deny rule would be too easy to slip"),
  ).default([]),
});

export const permissions = (vocabulary: Vocabulary) => section(ruleLists(vocabulary)).prefault({});

/** Where a project does not say, the general `enabled` stands. */
const projectSandbox = sandboxSettings.extend({ enabled: z.boolean("must be true or false").optional() });

/** A misspelt key would drop a project's deny rules, so here too it is an error. */
const project = (vocabulary: Vocabulary) =>
  z.strictObject(
    {
      permissions: z
        .strictObject(ruleLists(vocabulary), "must be an object with only the keys allow and deny")
        .prefault({}),
      sandbox: projectSandbox.prefault({}),
      setup: word.optional(),
      check: word.optional(),
    },
    "must be an object with only the keys permissions, sandbox, setup and check",
  );

export const projects = (vocabulary: Vocabulary) =>
  z.record(
    text.regex(/^(\/|~(\/|$))/),
    project(vocabulary),
    'must map folders, which start with "/" or "~/", to their settings',
  );

export type PermissionRule = z.output<ReturnType<typeof rule>>;
