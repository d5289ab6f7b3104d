import type { AgentRuntime, ApprovalRecord, CapabilityResult } from "../../../core/index.js";
import { agentsIn } from "../../contract/caller.js";
import type { Decision, ToolCall } from "../../contract/tool-call.js";
import { Rules, type Subject } from "../../permissions/rules.js";
import type { ModeVerdict } from "../../providers/provider.js";
import type { Settings } from "../../system/config/settings.js";
import { actorOf, agentCaller } from "../agents/caller.js";
import type { AgentRecord } from "../agents/record.js";
import type { ToolContext } from "./tools.js";

const subjectOf = ({ path, above, cwd }: AgentRecord): Subject => ({
  paths: [path, ...agentsIn(above).map((ancestor) => ancestor.path)],
  cwd,
  foldersAbove: agentsIn(above).flatMap((ancestor) => ancestor.cwd ?? []),
});

export const isToolCall = (capabilityId = "") => capabilityId.startsWith("tool.");

export const callOf = ({ capabilityId, input }: ApprovalRecord) =>
  ({ ...(input as object), kind: capabilityId.replace("tool.", "") }) as ToolCall;

/** Only a call that went all the way through the runtime is a yes. */
export function decisionOf(result: CapabilityResult): Decision {
  if (result.status === "completed") return { allow: true };
  return { allow: false, reason: "error" in result ? result.error.publicMessage : "It needs the owner's approval." };
}

/** Puts agents' tool calls to the runtime, under the rules in force. */
export class Judge {
  #rules: Rules;

  constructor(
    private readonly runtime: AgentRuntime,
    private readonly settings: Settings,
  ) {
    const load = () => new Rules(settings.config.permissions);
    this.#rules = load();
    settings.onReload(() => {
      this.#rules = load();
    });
  }

  guards(agent: AgentRecord): boolean {
    return this.#rules.guards(subjectOf(agent));
  }

  /** Settles what needs no person. The rest comes back as a permission request, and is recorded then. */
  async gate(agent: AgentRecord, call: ToolCall, verdict: ModeVerdict): Promise<Decision | "ask" | undefined> {
    const context = this.#context(agent, call, verdict);
    const { denied, doubted, allowed } = context.ruling;
    if (!denied && verdict !== "deny") {
      if (doubted) return "ask";
      if (verdict === "ask" ? !allowed : call.kind === "read" && verdict === "allow") return undefined;
    }
    const decision = decisionOf(await this.#invoke(context, call));
    return decision.allow && !allowed ? undefined : decision;
  }

  /** `request` keeps two requests for the same command apart: each approval is good for one run. */
  ask(agent: AgentRecord, call: ToolCall, request: string): Promise<CapabilityResult> {
    return this.#invoke(this.#context(agent, call, "ask"), call, `${agent.pane?.id}:${request}`);
  }

  /** Uses up an approval. A deny rule that was added meanwhile still wins. */
  redeem(agent: AgentRecord, approval: ApprovalRecord): Promise<CapabilityResult> {
    return this.runtime.resume(approval.id, { context: this.#context(agent, callOf(approval), "ask") });
  }

  #context(agent: AgentRecord, call: ToolCall, verdict: ModeVerdict): ToolContext {
    return {
      caller: agentCaller(agent),
      expiresInMs: this.settings.ms("approval_ttl"),
      verdict,
      ruling: this.#rules.judge(call, subjectOf(agent)),
    };
  }

  #invoke(context: ToolContext, { kind, ...call }: ToolCall, idempotencyKey?: string) {
    const { caller } = context;
    const options = { actor: actorOf(caller), context, correlationId: caller.path, idempotencyKey };
    return this.runtime.invoke(`tool.${kind}`, call, { ...options, surface: "workflow" });
  }
}
