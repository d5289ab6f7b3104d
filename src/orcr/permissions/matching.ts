// What the rules make of a call. An allow rule must be sure that it applies, and a deny rule that it does not.
import { basename, resolve } from "node:path";
import type { ToolCall } from "../contract/tool-call.js";
import { type AgentBounds, isNeverWritten } from "./bounds.js";
import { type CommandMatch, commandMatcher } from "./commands.js";
import { covers, suitsExactRule, wholeLine, workingCommands } from "./covering.js";
import type { InspectedCall, InspectedCommand } from "./inspect.js";
import type { FileUse } from "./named-files.js";
import type { CompiledRule, FileSet } from "./rules.js";
import { coversHost, parseDestination } from "./sandbox/hosts.js";

/** `outside` is a `maybe` about files, which the sandbox would settle by hiding them. */
export type DenyMatch = CommandMatch | "outside";

const ORDER: DenyMatch[] = ["no", "outside", "maybe", "yes"];
const stronger = (a: DenyMatch, b: DenyMatch) => (ORDER.indexOf(b) > ORDER.indexOf(a) ? b : a);

const READING: Record<FileUse, DenyMatch> = {
  opened: "yes",
  written: "outside",
  absent: "outside",
  mentioned: "outside",
};
// A sandbox cannot guard a file that is not there yet.
const EDITING: Record<FileUse, DenyMatch> = {
  written: "yes",
  absent: "maybe",
  opened: "outside",
  mentioned: "outside",
};

const namesTool = ({ tool }: CompiledRule, call: ToolCall) => tool === call.kind || tool === call.tool.toLowerCase();

/** The host that a call wants, as `name:port`. */
export function hostOf({ host, url }: ToolCall): string | undefined {
  const parsed = url === undefined ? null : URL.parse(url);
  const port = parsed?.port || (parsed?.protocol === "http:" ? 80 : 443);
  return (host ?? (parsed?.hostname ? `${parsed.hostname}:${port}` : undefined))
    ?.toLowerCase()
    .replace(/\.(?=:|$)/, "");
}

function namesFiles(line: InspectedCommand, set: FileSet, meaning: Record<FileUse, DenyMatch>): DenyMatch {
  let denial: DenyMatch = line.namesMore ? "outside" : "no";
  for (const [path, uses] of line.files) {
    if (set.has(path)) for (const use of uses) denial = stronger(denial, meaning[use]);
  }
  return denial;
}

function denies(rule: CompiledRule, call: InspectedCall, runs: (words: string[]) => CommandMatch): DenyMatch {
  const { line } = call;
  if (line && rule.files && (rule.tool === "read" || rule.tool === "edit")) {
    return namesFiles(line, rule.files, rule.tool === "read" ? READING : EDITING);
  }
  if (!namesTool(rule, call) && !(rule.tool === "fetch" && rule.host && call.kind === "network")) return "no";
  if (rule.host) {
    const host = hostOf(call);
    if (host === undefined || !parseDestination(host)) return host || call.url ? "maybe" : "no";
    return coversHost(rule.host, host) ? "yes" : "no";
  }
  const { words, files } = rule;
  const byCommand = !words ? "yes" : line ? runs(words) : "no";
  if (!files || byCommand === "no") return byCommand;
  if (line) return [...line.files.keys()].some(files.has) ? byCommand : line.namesMore ? "maybe" : "no";
  if (!call.paths?.length) return "maybe";
  return [...call.paths.map((path) => resolve(path)), ...call.targets].some(files.has) ? "yes" : "no";
}

/** The deny rule that matches most surely, and how surely. */
export function strongestDenial(
  call: InspectedCall,
  rules: CompiledRule[],
): { denial: DenyMatch; rule?: CompiledRule } {
  let matcher: ReturnType<typeof commandMatcher> | undefined;
  const runs = (words: string[]) => {
    matcher ??= call.line && commandMatcher(call.line);
    return matcher?.(words) ?? "no";
  };
  const denials = rules.map((rule) => denies(rule, call, runs));
  const denial = denials.reduce(stronger, "no");
  return denial === "no" ? { denial } : { denial, rule: rules[denials.indexOf(denial)] };
}

/** A file that must never be written is allowed only by a rule that names it, or the protected folder that it is in. */
function coversFile({ files, path }: CompiledRule, target: string, call: InspectedCall, bounds: AgentBounds): boolean {
  if (!call.neverWritten.includes(target)) return files ? files.has(target) : true;
  const namesIt =
    path === basename(target) || files?.roots.some((root) => root === target || isNeverWritten(root, bounds));
  return Boolean(files?.has(target) && namesIt);
}

/** The folder of the rule's project, or else the agent's. */
const rootOf = ({ source: [, , [root = "/"]] }: CompiledRule) => root;

/** For each part of the call, the rule that covers it. */
function coveringRules(call: InspectedCall, rules: CompiledRule[], bounds: AgentBounds): (CompiledRule | undefined)[] {
  const { line, targets } = call;
  if (targets.length > 0) {
    const forFiles = rules.filter(({ command, host }) => command === undefined && host === undefined);
    return targets.map((target) => forFiles.find((rule) => coversFile(rule, target, call, bounds)));
  }
  const host = hostOf(call);
  const whole = rules.find((rule) => {
    if (rule.path !== undefined) return false;
    if (rule.host !== undefined) return host !== undefined && coversHost(rule.host, host);
    if (rule.command === undefined) return true;
    return rule.exact && line?.startsInFolders && rule.command === wholeLine(call.command ?? "", line, rootOf(rule));
  });
  if (whole || !line?.plain || !line.staysInFolders) return [whole];
  const forCommands = rules.filter(
    (rule) => rule.path === undefined && (!rule.exact || suitsExactRule(line, rootOf(rule))),
  );
  const working = workingCommands(line);
  // A line of nothing but `echo` and the like still needs a rule.
  return (working.length > 0 ? working : line.commands).map((command) =>
    forCommands.find((rule) => covers(rule, command)),
  );
}

/** The names of the allow rules that together cover the whole call, if some do. */
export function allowedBy(call: InspectedCall, rules: CompiledRule[], bounds: AgentBounds): string | undefined {
  const found = coveringRules(
    call,
    rules.filter((rule) => namesTool(rule, call)),
    bounds,
  );
  return found.length > 0 && found.every(Boolean) ? [...new Set(found.map((rule) => rule?.name))].join("+") : undefined;
}

/** Whether an allow rule lets commands reach `name:port`. */
export const allowsHost = (rules: CompiledRule[], host: string): boolean =>
  rules.some((rule) => rule.tool === "network" && (rule.host === undefined || coversHost(rule.host, host)));
