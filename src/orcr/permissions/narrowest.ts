// The least that must be allowed for a call never to be asked about again.
import { relative } from "node:path";
import type { ToolCall } from "../contract/tool-call.js";
import type { PermissionRule } from "../system/config/schema.js";
import { isWithin } from "../system/files.js";
import type { AgentBounds } from "./bounds.js";
import { covers, suitsExactRule, wholeLine, workingCommands } from "./covering.js";
import { decide } from "./decide.js";
import { type InspectedCall, inspect } from "./inspect.js";
import { allowedBy, hostOf } from "./matching.js";
import { unglobbed } from "./projects.js";
import { compileRule, type Rules } from "./rules.js";
import { quoted } from "./shell-words.js";

/** Each is a set of rules to try, the most reusable first. */
function candidates(call: InspectedCall, { allow }: Rules, root: string): PermissionRule[][] {
  const { kind, line, targets } = call;
  if (line) {
    const exactly = (command: string) => ({ tool: kind, command, exact: true });
    const whole = call.command?.trim() ? [exactly(wholeLine(call.command, line, root))] : [];
    // Saved apart, `cd build && find . -delete` would let a later command empty any folder.
    if ((line.discard && line.commands.length > 1) || !suitsExactRule(line, root)) return [whole];
    const uncovered = workingCommands(line).filter((command) => !allow.some((rule) => covers(rule, command)));
    const commands = new Set(uncovered.map(({ words }) => words.map(({ text }) => quoted(text)).join(" ")));
    return [[...commands].map(exactly), whole];
  }
  if (kind === "read" || kind === "edit") {
    const spelt = (path: string) => (isWithin(root, path) ? `./${relative(root, path)}` : path);
    return [[...new Set(targets)].map((path) => ({ tool: kind, path: unglobbed(spelt(path)) }))];
  }
  const host = hostOf(call);
  return [host ? [{ tool: kind, host }] : call.url ? [] : [{ tool: call.tool }]];
}

/**
 * The allow rules to add, with paths relative to `root`. Otherwise why none would do: an allow rule settles no doubt
 * about a deny rule, for one.
 */
export function narrowestRules(
  call: ToolCall,
  bounds: AgentBounds,
  rules: Rules,
  root: string,
): { rules: PermissionRule[] } | { why: string } {
  const inspected = inspect(call, bounds, rules);
  let why = "It names nothing that a rule could match, or runs outside the agent's folders.";
  for (const added of [[], ...candidates(inspected, rules, root)]) {
    const allow = [...rules.allow, ...added.map((rule) => compileRule(rule, "new", [root]))];
    if (!allowedBy(inspected, allow, bounds)) continue;
    const verdict = decide(inspected, bounds, { ...rules, allow });
    if (verdict.say === "run") return { rules: added };
    why = verdict.why;
  }
  return { why };
}
