// The allow and deny rules that bind one agent, made ready for matching.
import { isAbsolute, resolve } from "node:path";
import picomatch from "picomatch";
import { matcher, resolvePattern } from "../contract/paths.js";
import type { Config, PermissionRule } from "../system/config/schema.js";
import { isWithin, realPath } from "../system/files.js";
import { expandHome } from "../system/home.js";
import { projectsOf } from "./projects.js";
import type { SandboxRules } from "./sandbox/policy.js";
import { literalWords } from "./shell.js";

/** What a rule's `path` covers: all that matches `glob` under one of the roots, or the roots whole if it is empty. */
export interface FileSet {
  roots: string[];
  glob: string;
  has(path: string): boolean;
}

export interface CompiledRule extends PermissionRule {
  /** Its place in the configuration, such as `permissions.deny[0]`, or `rule:ID` for a saved one. */
  name: string;
  /** The words of its `command`, if that is one simple command. */
  words?: string[] | undefined;
  files?: FileSet | undefined;
  /** What it was compiled from, which can be stored. */
  source: Parameters<typeof compileRule>;
}

export interface Rules {
  allow: CompiledRule[];
  deny: CompiledRule[];
}

export interface RuledAgent {
  /** The agent's path, and those of the agents above it. */
  paths: string[];
  cwd: string;
  /** Where the agents above it work. Starting a child in another folder must not shed or shift a deny rule. */
  foldersAbove?: string[];
}

export const NO_RULES: Rules = { allow: [], deny: [] };

/** A pattern covers what lies under a match; one with no slash matches in any folder. */
function fileSet(pattern: string, folders: string[], denying: boolean): FileSet {
  const text = expandHome(pattern, process.env).replace(/(?<=.)\/+$/, "");
  const anywhere = !text.includes("/") && !/^\.\.?$/.test(text);
  const { base, glob } = anywhere ? { base: "", glob: `**/${text}` } : picomatch.scan(text, { unescape: true });
  const isEverywhere = denying && base === "" && glob.startsWith("**/");
  const written = isEverywhere ? ["/"] : folders.map((folder) => resolve(folder, base));
  // An agent can make links in its folder, so there they must not stretch what is allowed.
  const real = denying || isAbsolute(base) ? written.map((root) => realPath(root)) : written;
  const roots = [...new Set(denying ? [...written, ...real] : real)];
  const expressions = glob
    ? [glob, `${glob}/**`].map((one) => picomatch.makeRe(one, { dot: true, nocase: denying }))
    : [];
  // A search of the folder itself reads all that `folder/**` denies.
  const coversRoot = !glob || (denying && glob === "**");
  const hasBelow = (root: string, path: string) =>
    !glob || expressions.some((expression) => expression.test(path.slice(root === "/" ? 1 : root.length + 1)));
  const has = (path: string) =>
    roots.some((root) => (path === root ? coversRoot : isWithin(root, path) && hasBelow(root, path)));
  return { roots, glob, has };
}

/** A relative path is taken from each of `folders`. */
export function compileRule(rule: PermissionRule, name: string, folders: string[], denying = false): CompiledRule {
  const { tool, command, path } = rule;
  // Most calls never reach a given rule's words or files, so neither is worked out until one does.
  let words: string[] | undefined;
  let files: FileSet | undefined;
  return {
    ...rule,
    name,
    source: [rule, name, folders, denying],
    tool: tool.toLowerCase(),
    get words() {
      words ??= command === undefined ? undefined : literalWords(command);
      return words;
    },
    get files() {
      files ??= path === undefined ? undefined : fileSet(path, folders, denying);
      return files;
    },
  };
}

/** A child is held to the deny rules of those above it, and gains no allow rule by its name. */
export function rulesFor(config: Pick<Config, "permissions" | "projects">, agent: RuledAgent): Rules {
  const { paths, cwd, foldersAbove = [] } = agent;
  const listed = (list: keyof Rules, folders: string[]) =>
    [
      { key: "permissions", rules: config.permissions[list], folders },
      ...folders
        .flatMap((folder) => projectsOf(config.projects, folder))
        .map(({ name, settings, folders }) => ({
          key: `projects[${name}].permissions`,
          rules: settings.permissions[list],
          folders: list === "deny" ? folders : folders.slice(0, 1),
        })),
    ].flatMap(({ key, rules, folders }) =>
      rules.map((rule, index) => compileRule(rule, `${key}.${list}[${index}]`, folders, list === "deny")),
    );
  const namesAgent = ({ agents }: CompiledRule) =>
    agents === undefined ? () => true : matcher(resolvePattern(agents, ""));
  return {
    allow: listed("allow", [cwd]).filter((rule) => paths.every(namesAgent(rule))),
    deny: listed("deny", [...new Set([cwd, ...foldersAbove])]).filter((rule) => paths.some(namesAgent(rule))),
  };
}

/** The files that deny rules keep from being read or changed, and the hosts that they close, for the sandbox to hold. */
export const sandboxDenials = ({ deny }: Rules): SandboxRules["denied"] =>
  deny.flatMap(({ tool, command, files, host, name }): SandboxRules["denied"] => {
    if (tool === "network" || (tool === "fetch" && host)) return [{ access: "network", host, rule: name }];
    if (!files || command || !/^(read|edit|shell)$/.test(tool)) return [];
    return files.roots.map((root) => ({ access: tool === "edit" ? "edit" : "read", root, glob: files.glob }));
  });
