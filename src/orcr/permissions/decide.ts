// The one meaning of the modes and the rules, for every provider. Pure.
import type { CommandPlace } from "../contract/tool-call.js";
import { type AgentBounds, isEditable, isInFolders } from "./bounds.js";
import type { InspectedCall } from "./inspect.js";
import { allowedBy, strongestDenial } from "./matching.js";
import type { Rules } from "./rules.js";
import type { SweptFile } from "./searches.js";

/** `by` names the rule or the mode that decided. `why` is a sentence: for a person on `ask`, else for the model. */
export type Verdict =
  | { say: "run"; by: string; where: CommandPlace }
  /** What a person approves runs outside the sandbox. `binding` is set if none but a person may approve it. */
  | { say: "ask"; by: string; why: string; binding?: boolean }
  | { say: "refuse"; by: string; why: string };

function fileConcern({ kind, targets, secrets, neverWritten }: InspectedCall, bounds: AgentBounds): string | undefined {
  if (targets.length === 0) return "It does not say which files it touches.";
  for (const path of targets) {
    if (neverWritten.includes(path)) return `${path} decides what later runs outside the sandbox.`;
    if (secrets.includes(path)) return `${path} may hold secrets.`;
    if (!(kind === "edit" ? isEditable : isInFolders)(path, bounds)) return `${path} is outside the agent's folders.`;
  }
  return undefined;
}

function commandConcern(call: InspectedCall, bounds: AgentBounds): string | undefined {
  const { line, leavesSandbox, programAsks, foreignSyntax } = call;
  if (foreignSyntax) return "The sandbox takes only commands for sh.";
  if (!bounds.sandbox) return `There is no sandbox to run it in. ${bounds.noSandbox ?? ""}`.trimEnd();
  const discard = bounds.mode === "ask" && !bounds.ownsWorktree && !leavesSandbox && line?.discard;
  if (discard) return `Its ${discard} can throw away work. If approved, it runs outside the sandbox.`;
  return leavesSandbox || programAsks ? "It asks to run outside the sandbox." : undefined;
}

/** Why the mode alone does not let the call go ahead, if it does not. */
function concernOf(call: InspectedCall, bounds: AgentBounds): string | undefined {
  if (bounds.mode === "bypass" || call.harmless) return undefined;
  switch (call.kind) {
    case "shell":
      return commandConcern(call, bounds);
    case "read":
      return fileConcern(call, bounds);
    case "edit":
      return bounds.mode === "read-only" ? "It changes files." : fileConcern(call, bounds);
    case "fetch":
      return "It uses the network.";
    case "network":
      return `${call.host} is not in sandbox.network.`;
    case "mcp":
      return bounds.mcpServers.some((server) => call.tool.startsWith(`mcp__${server}__`))
        ? undefined
        : "It calls an MCP server, which runs outside the sandbox.";
    case "other":
      return `${call.tool} is not a tool that orcr knows to be harmless.`;
  }
}

/** Where there is a sandbox, a search from the shell does the same work safely, so nobody need be asked. */
function sweepVerdict({ path, by }: SweptFile, { sandbox }: AgentBounds): Verdict {
  const why = `This search would read ${path}, which ${by} forbids.`;
  if (!sandbox) return { say: "ask", by, why, binding: true };
  return { say: "refuse", by, why: `${why} Narrow it, or search with a shell command, which passes over that.` };
}

function weigh(call: InspectedCall, bounds: AgentBounds, rules: Rules): Verdict {
  const { mode } = bounds;
  const by = `mode:${mode}`;
  // A command in a read-only sandbox can break no rule against editing.
  const changesNothing = mode === "read-only" && call.kind === "shell" && !concernOf(call, bounds);
  const deny = changesNothing ? rules.deny.filter(({ tool }) => tool !== "edit") : rules.deny;
  const { denial, rule } = strongestDenial(call, deny);
  if (rule && denial === "yes") {
    return { say: "refuse", by: rule.name, why: `The owner's rule ${rule.name} forbids this. Do not try another way.` };
  }
  if (call.forbidden && mode !== "bypass") return { say: "refuse", by, why: call.forbidden };
  if (call.sweeps) return sweepVerdict(call.sweeps, bounds);

  const concern = concernOf(call, bounds) ?? (call.programAsks ? "The agent's program asks about it." : undefined);
  const isSandboxed = call.kind === "shell" && bounds.sandbox !== undefined && !call.foreignSyntax && !concern;
  const doubt = rule && !(denial === "outside" && isSandboxed) && `It cannot be shown to keep the rule ${rule.name}.`;
  const isFixed = mode === "read-only" && call.kind !== "read";
  if (isFixed && (concern || doubt)) {
    return {
      say: "refuse",
      by,
      why: `This agent's permissions are read-only, which forbids this. ${concern ?? doubt}`,
    };
  }
  if (rule && doubt) return { say: "ask", by: rule.name, why: doubt, binding: true };

  // An allow rule spares a question, or takes a command out of the sandbox. It never lifts `read-only`.
  const wantsRule = concern || (isSandboxed && mode === "ask" && !rule);
  const allowing = wantsRule && allowedBy(call, rules.allow, bounds);
  // A whole program's command stays in the sandbox even under a rule or after a yes, unless it asks to leave.
  if (call.line?.halfway && (call.confined || (isSandboxed && !allowing)))
    return { say: "refuse", by, why: call.line.halfway };
  if (allowing) return { say: "run", by: allowing, where: "outside" };
  if (concern) return { say: "ask", by: "permissions", why: concern, ...(mode === "read-only" && { binding: true }) };
  return { say: "run", by: call.harmless ? "provider" : by, where: isSandboxed ? "sandbox" : "outside" };
}

export const unattendedRefusal = (why: string): string =>
  `This needs a person's answer, and the agent runs unattended. ${why} Do without it, or say what you need.`;

export function decide(call: InspectedCall, bounds: AgentBounds, rules: Rules): Verdict {
  const verdict = weigh(call, bounds, rules);
  const why = verdict.say === "ask" ? verdict.why : verdict.say === "run" && call.question && "It is a question.";
  return why && bounds.unattended ? { say: "refuse", by: "unattended", why: unattendedRefusal(why) } : verdict;
}
