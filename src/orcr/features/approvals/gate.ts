import { basename, dirname } from "node:path";
import type { ApprovalRecord, CapabilityResult } from "../../../core/index.js";
import type { PermissionMode } from "../../contract/agent.js";
import type { CommandPlace, Decision, ToolCall } from "../../contract/tool-call.js";
import { isNeverWritten, loadBounds } from "../../permissions/bounds.js";
import type { Verdict } from "../../permissions/decide.js";
import { judge, takeJudgedAlone } from "../../permissions/judge.js";
import { makeWayFor, sandboxOfLaunch, stopWatching } from "../../permissions/sandbox/index.js";
import { isWithin, realPath } from "../../system/files.js";
import { actorOf, agentCaller } from "../agents/caller.js";
import { type AgentRecord, launchFolderOf } from "../agents/record.js";
import type { ApprovalDependencies } from "./dependencies.js";
import { callOf, type RecordedCall } from "./tools.js";
import { gistOf } from "./view.js";

const MOVED = "A link changed while this waited, so it would now touch another file than the one approved. Ask again.";

/** Only a call that went all the way through the runtime is a yes. */
export function decisionOf(result: CapabilityResult): Decision {
  if (result.status === "completed") return { allow: true };
  return { allow: false, reason: "error" in result ? result.error.publicMessage : "It needs the owner's approval." };
}

function targetsOf({ paths = [] }: ToolCall): string[] | undefined {
  const targets = paths.map((path) => realPath(path));
  return targets.some((target, index) => target !== paths[index]) ? targets : undefined;
}

/** Reads that a mode allows would bury all else in the trail. */
const isRoutine = (call: ToolCall, { say, by }: Verdict) =>
  call.kind === "read" && say === "run" && (by.startsWith("mode:") || call.harmless);

function placeOf({ confined, leavesSandbox }: ToolCall, mode: PermissionMode, decided: CommandPlace): CommandPlace {
  // Under `bypass`, what is left of the sandbox holds only the paths of deny rules.
  if (mode === "bypass") return "outside";
  return confined && !leavesSandbox ? "sandbox" : decided;
}

/** Decides agents' tool calls under the rules in force, and puts each decision through the runtime. */
export class PermissionGate {
  constructor(private readonly dependencies: ApprovalDependencies) {}

  /** Settles what needs no person. The rest comes back as a permission request, and is recorded then. */
  async check(agent: AgentRecord, call: ToolCall): Promise<Verdict> {
    const verdict = this.#judge(agent, call);
    if (call.alreadyRan) return this.#recordUnasked(agent, call, verdict);
    if (verdict.say === "ask" || isRoutine(call, verdict)) return verdict;
    if (verdict.say === "run" && call.kind === "edit") this.#acceptSettings(agent, call);
    const decision = decisionOf(await this.#record(agent, call, verdict));
    return decision.allow ? verdict : { say: "refuse", by: verdict.by, why: decision.reason };
  }

  /** `request` keeps two requests for the same command apart: each approval is good for one run. */
  ask(agent: AgentRecord, call: ToolCall, request: string): Promise<CapabilityResult> {
    return this.#record(
      agent,
      call,
      this.#judge(agent, { ...call, programAsks: true }),
      `${agent.pane?.id}:${request}`,
    );
  }

  /** Uses up an approval. A deny rule that was added meanwhile still wins. */
  async redeem(agent: AgentRecord, approval: ApprovalRecord): Promise<CapabilityResult> {
    const call = callOf(approval);
    let verdict = this.#judge(agent, { ...call, programAsks: true });
    if (verdict.say !== "refuse") {
      const hasMoved = call.cwd !== undefined && `${targetsOf(call)}` !== `${call.targets}`;
      verdict = hasMoved
        ? { say: "refuse", by: "link_changed", why: MOVED }
        : { say: "run", by: "approval", where: "outside" };
    }
    if (verdict.say === "run") this.#acceptSettings(agent, call);
    const running = this.dependencies.runtime.resume(approval.id, { context: this.#context(verdict) });
    return this.#logged(agent, call, verdict, running);
  }

  /** Records the calls that were decided while no server listened. */
  async catchUp(agent: AgentRecord): Promise<void> {
    for (const { call, verdict } of takeJudgedAlone(launchFolderOf(this.dependencies.home, agent))) {
      if (call.alreadyRan) await this.#recordUnasked(agent, call, verdict);
      else if (verdict.say !== "ask" && !isRoutine(call, verdict)) await this.#record(agent, call, verdict);
    }
  }

  /** Whatever the verdict would have been, it was the program that let this call go ahead. */
  async #recordUnasked(agent: AgentRecord, call: ToolCall, verdict: Verdict): Promise<Verdict> {
    const where = call.leavesSandbox ? "outside" : "sandbox";
    if (!isRoutine(call, verdict)) await this.#record(agent, call, { say: "run", by: "provider", where });
    return verdict;
  }

  /** The sandbox must neither stop nor undo the settings that a call writes with the owner's leave. */
  #acceptSettings(agent: AgentRecord, { kind, command, paths = [] }: ToolCall): void {
    const launch = launchFolderOf(this.dependencies.home, agent);
    const isSettings = (path: string) => isNeverWritten(realPath(path), loadBounds(launch));
    if (kind !== "shell" && !(kind === "edit" && paths.some(isSettings))) return;
    const isNamed = (path: string) => isWithin(realPath(agent.cwd), dirname(path)) && command?.includes(basename(path));
    stopWatching(sandboxOfLaunch(launch));
    makeWayFor(sandboxOfLaunch(launch), (path) => isNamed(path) || paths.some((given) => realPath(given) === path));
  }

  #judge(agent: AgentRecord, call: ToolCall): Verdict {
    const { home, rules } = this.dependencies;
    return judge(call, loadBounds(launchFolderOf(home, agent)), rules.inForce(agent));
  }

  #context(verdict: Verdict) {
    return { verdict, expiresInMs: this.dependencies.settings.ms("approval_ttl") };
  }

  #record(agent: AgentRecord, call: ToolCall, verdict: Verdict, idempotencyKey?: string) {
    const { kind, ...input }: RecordedCall = { ...call, cwd: call.cwd ?? agent.cwd, targets: targetsOf(call) };
    const running = this.dependencies.runtime.invoke(`tool.${kind}`, input, {
      actor: actorOf(agentCaller(agent)),
      context: this.#context(verdict),
      correlationId: agent.path,
      idempotencyKey,
    });
    return this.#logged(agent, call, verdict, running);
  }

  #logged(
    { uuid, permissions }: AgentRecord,
    call: ToolCall,
    verdict: Verdict,
    running: Promise<CapabilityResult>,
  ): Promise<CapabilityResult> {
    const { commands } = this.dependencies;
    const { command } = call;
    const log = (result: CapabilityResult) => {
      if (verdict.say === "refuse") commands.add(result.executionId, uuid, { command: gistOf(call) ?? call.tool });
      else if (command !== undefined && verdict.say === "run" && result.status === "completed") {
        commands.add(result.executionId, uuid, { command, where: placeOf(call, permissions, verdict.where) });
      }
      return result;
    };
    return commands.expect(running.then(log));
  }
}
