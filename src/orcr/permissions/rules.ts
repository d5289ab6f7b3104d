// What `permissions.allow` and `permissions.deny` make of one tool call.

import { isAbsolute, relative, resolve } from "node:path";
import picomatch from "picomatch";
import { matcher, resolvePattern } from "../contract/paths.js";
import type { ToolCall } from "../contract/tool-call.js";
import type { Config, PermissionRule } from "../system/config/schema.js";
import { isWithin, realPath } from "../system/files.js";
import { expandHome } from "../system/home.js";
import { type Match, matchLine, startsWith, strongest } from "./commands.js";
import { literalWords, parseShell, type Script } from "./shell.js";

export interface Subject {
  /** The agent's path, and those of the agents above it. */
  paths: string[];
  cwd: string;
  /** Where the agents above it work. Starting a child in a subfolder must not shift a deny rule's relative path. */
  foldersAbove?: string[];
}

/** Each is the place of a rule in the configuration, such as `permissions.deny[0]`. */
export interface Ruling {
  denied?: string;
  /** A deny rule that the call could not be shown to keep. */
  doubted?: string;
  allowed?: string;
}

interface Rule extends PermissionRule {
  name: string;
  words?: string[];
  covers(agentPath: string): boolean;
}

const compile = (rules: PermissionRule[], list: string): Rule[] =>
  rules.map((rule, index) => ({
    ...rule,
    name: `permissions.${list}[${index}]`,
    tool: rule.tool.toLowerCase(),
    words: rule.command === undefined ? undefined : literalWords(rule.command),
    covers: rule.agents === undefined ? () => true : matcher(resolvePattern(rule.agents, "")),
  }));

const namesTool = ({ tool }: Rule, call: ToolCall) => tool === call.kind || tool === call.tool.toLowerCase();

/** A test for real paths. A pattern covers what lies under a match; one with no slash matches in any folder. */
function fileTest(pattern: string, cwd: string, denying: boolean): (path: string) => boolean {
  const text = expandHome(pattern, process.env).replace(/(?<=.)\/+$/, "");
  const anywhere = !text.includes("/") && !/^\.\.?$/.test(text);
  const { base, glob } = anywhere ? { base: "", glob: `**/${text}` } : picomatch.scan(text, { unescape: true });
  const root = denying && base === "" && glob.startsWith("**/") ? "/" : resolve(cwd, base);
  // An agent can make links in its folder, so there they must not stretch what is allowed.
  const roots = denying ? [root, realPath(root)] : [isAbsolute(base) ? realPath(root) : root];
  const matches = glob ? picomatch([glob, `${glob}/**`], { dot: true, nocase: denying }) : () => true;
  // A search of the folder itself reads all that `folder/**` denies.
  const coversRoot = !glob || (denying && glob === "**");
  return (path) =>
    roots.some((folder) => (path === folder ? coversRoot : isWithin(folder, path) && matches(relative(folder, path))));
}

/** Which files a command opens cannot be known, but one that names a denied file is not let through unseen. */
function namedFiles(script: Script, cwd: string): string[] {
  const texts = script.commands.flatMap(({ words, attached }) => [...words, ...attached].map(({ text }) => text));
  return [...new Set(texts.flatMap((text) => [text, ...text.split(/[\s='"]+/)]))]
    .filter((text) => text && text.length < 1024)
    .map((text) => resolve(cwd, expandHome(text, process.env)));
}

/** A test of whether the call touches a pattern's files. Its own files are looked up once, however many rules ask. */
function touchTest(call: ToolCall, script: Script | undefined, { cwd, foldersAbove = [] }: Subject) {
  let files: string[] | undefined;
  return (pattern: string): boolean => {
    files ??= [
      ...new Set(
        (script ? namedFiles(script, cwd) : (call.paths ?? [])).flatMap((path) => [resolve(path), realPath(path)]),
      ),
    ];
    const tests = [...new Set([cwd, ...foldersAbove])].map((folder) => fileTest(pattern, folder, true));
    return files.some((path) => tests.some((test) => test(path)));
  };
}

function denies(rule: Rule, call: ToolCall, script: Script | undefined, touches: (pattern: string) => boolean): Match {
  const { path, words } = rule;
  const isShell = call.command !== undefined || call.kind === "shell";
  if (!namesTool(rule, call)) {
    const guardsFiles = isShell && path !== undefined && (rule.tool === "read" || rule.tool === "edit");
    return guardsFiles && (!script || touches(path)) ? "maybe" : "no";
  }
  const byCommand = !words ? "yes" : isShell ? matchLine(script, words) : "no";
  if (path === undefined || byCommand === "no") return byCommand;
  if (isShell) return !script ? "maybe" : touches(path) ? byCommand : "no";
  return !call.paths?.length ? "maybe" : touches(path) ? "yes" : "no";
}

/** One rule may allow the whole call; otherwise each of its commands, or each of its files, needs one. */
function allowedBy(rules: Rule[], call: ToolCall, script: Script | undefined, cwd: string): string | undefined {
  const blanket = rules.find(({ command, path }) => command === undefined && path === undefined);
  if (blanket) return blanket.name;
  const found = script?.plain
    ? script.commands.map((command) => rules.find(({ words, path }) => !path && words && startsWith(command, words)))
    : (call.kind === "shell" ? [] : (call.paths ?? [])).map((file) =>
        rules.find(({ command, path }) => !command && path && fileTest(path, cwd, false)(realPath(file))),
      );
  return found.length > 0 && found.every(Boolean) ? [...new Set(found.map((rule) => rule?.name))].join("+") : undefined;
}

/** The rules of one configuration. A child is held to the deny rules of those above it, and gains no allow rule. */
export class Rules {
  readonly #allow: Rule[];
  readonly #deny: Rule[];

  constructor({ allow, deny }: Config["permissions"]) {
    this.#allow = compile(allow, "allow");
    this.#deny = compile(deny, "deny");
  }

  guards(subject: Subject): boolean {
    return this.#denying(subject).length > 0;
  }

  judge(call: ToolCall, subject: Subject): Ruling {
    const { cwd, paths } = subject;
    const denying = this.#denying(subject);
    const allowing = this.#allow.filter((rule) => namesTool(rule, call) && paths.every(rule.covers));
    if (denying.length + allowing.length === 0) return {};
    const script = call.command === undefined ? undefined : parseShell(call.command);
    const touches = touchTest(call, script, subject);
    const matches = denying.map((rule) => denies(rule, call, script, touches));
    const match = strongest(matches);
    if (match === "no") return { allowed: allowedBy(allowing, call, script, cwd) };
    const name = denying[matches.indexOf(match)]?.name;
    return match === "yes" ? { denied: name } : { doubted: name };
  }

  #denying({ paths }: Subject): Rule[] {
    return this.#deny.filter(({ covers }) => paths.some(covers));
  }
}
