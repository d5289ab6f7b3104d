import type {
  Actor,
  AgentPolicy,
  AgentRuntime,
  ApprovalRecord,
  Capability,
  CapabilityResult,
  ConfirmOptions,
  ToolSurface,
} from "../../core/index.js";
import { sameValue, toolNameOf } from "../../core/internal.js";
import { type Catalog, catalogOf, gated, type ToolEntry } from "./catalog.js";
import { type JsonValue, toJson } from "./json.js";
import type { ToolCaller, ToolSetOptions } from "./options.js";
import { Presenter, type ToolProgress, type ToolResult } from "./results.js";

/** The signal that aborts when either does. */
export const eitherSignal = (first?: AbortSignal, second?: AbortSignal) =>
  first && second && first !== second ? AbortSignal.any([first, second]) : (first ?? second);

/** One call's caller, with the model's own id for the call. */
export interface CallOrigin extends ToolCaller {
  toolCallId?: string | undefined;
  signal?: AbortSignal | undefined;
}

export type RequesterAnswer = Pick<ConfirmOptions, "status" | "comment" | "expectedInput" | "answerId">;

const MAX_REUSES_OF_AN_ID = 100;

const judgesCalls = ({ phases }: AgentPolicy) => phases.some((phase) => phase !== "discovery");

/** Lists and calls a runtime's tools on one surface. Every tool adapter is a thin layer over this. */
export class Toolbox {
  readonly catalog: Catalog;
  readonly present: Presenter;
  private hasCallPolicies: boolean | undefined;

  constructor(
    readonly runtime: AgentRuntime,
    private readonly surface: ToolSurface,
    private readonly options: ToolSetOptions,
  ) {
    this.catalog = catalogOf(runtime.registry, surface, options);
    this.present = new Presenter(runtime, options);
  }

  async list({ actor, context, correlationId }: ToolCaller, signal?: AbortSignal): Promise<ToolEntry[]> {
    const { scope, filter, approvals } = this.options;
    const { byId, resume } = this.catalog;
    const described = await this.runtime.describe(this.surface, { actor, context, correlationId, scope, signal });
    const listed = filter ? described.filter((descriptor) => filter(descriptor)) : described;
    const entries = listed.map(({ id, requiresApproval }) => {
      const entry = byId.get(id) as ToolEntry;
      return requiresApproval ? gated(entry) : entry;
    });
    if (approvals?.resumeTool) entries.push(resume);
    return entries;
  }

  /** The tool that a client names, whether or not it was listed: the runtime checks every call in full. */
  find(name: unknown): ToolEntry | undefined {
    const { byName, resume } = this.catalog;
    return name === resume.name && this.options.approvals?.resumeTool ? resume : byName.get(name as string);
  }

  /** The capability that would have this name, were it exposed. */
  unexposed(name: string): Capability | undefined {
    const { surface, options } = this;
    return this.runtime.registry
      .capabilities()
      .find((each) => each.meta.expose[surface] !== true && toolNameOf(each, surface, options.toolNaming) === name);
  }

  /** Makes the call, and leaves its result as the runtime gave it. */
  run(entry: ToolEntry, args: unknown, origin: CallOrigin): Promise<CapabilityResult> {
    const input = entry.input.read(args);
    if (!entry.capability) return this.resume(input as string, origin);
    return this.runtime.invoke(entry.capability.id, input, this.callOptions(origin));
  }

  async call(entry: ToolEntry, args: unknown, origin: CallOrigin): Promise<ToolResult> {
    return await this.present.result(entry, await this.run(entry, args, origin), args);
  }

  /** Runs an approved request of this caller's on this surface, or gives its outcome if it has run. */
  resume(approvalId: string, { actor, context, signal }: CallOrigin): Promise<CapabilityResult> {
    return this.runtime.resume(approvalId, { actor, context, signal, orOutcome: true, expectedSurface: this.surface });
  }

  /** Passes on the answer of the person whom the call is for. Nothing that a model sends may lead here. */
  confirm(approvalId: string, answer: RequesterAnswer, { actor, context, signal }: CallOrigin) {
    return this.runtime.confirm(approvalId, { ...answer, actor, context, signal, expectedSurface: this.surface });
  }

  /** Whether some call of this tool might ask the caller to confirm it. */
  mayAskRequester({ capability }: ToolEntry): boolean {
    this.hasCallPolicies ??= this.runtime.inspect().policies.some(judgesCalls);
    const { approval, policies } = capability?.meta ?? {};
    return capability !== undefined && (this.hasCallPolicies || approval?.by === "requester" || !!policies?.length);
  }

  /** Whether this one would. It runs, charges and records nothing. */
  async wouldAskRequester({ capability, input }: ToolEntry, args: unknown, origin: CallOrigin): Promise<boolean> {
    const forecast =
      capability && (await this.runtime.explain(capability.id, input.read(args), this.callOptions(origin)));
    return forecast?.status === "approval-required" && forecast.approval.needsConfirmation === true;
  }

  /** The request with this id, if this caller made it on this surface. */
  async ownRequest(approvalId: unknown, { actor }: ToolCaller): Promise<ApprovalRecord | undefined> {
    const record = typeof approvalId === "string" ? await this.runtime.approvals.get(approvalId) : undefined;
    return record && this.isOwn(record, actor) ? record : undefined;
  }

  /** The confirmations that this caller was asked for under this tool call's id, in this conversation, newest first. */
  async confirmationsFor({ capability }: ToolEntry, { actor, correlationId, toolCallId }: CallOrigin) {
    if (!capability || !toolCallId) return [];
    const filter = { capabilityId: capability.id, actorId: actor.id, tenant: actor.tenant, correlationId, toolCallId };
    const found = await this.runtime.approvals.list({ ...filter, order: "newest", limit: MAX_REUSES_OF_AN_ID });
    return found.filter(
      (each) => each.needsConfirmation && each.correlationId === correlationId && this.isOwn(each, actor),
    );
  }

  /** With no tenant, other attributes may mean another workspace. */
  private isOwn({ surface, actor: asker }: ApprovalRecord, { id, kind, tenant, attributes = {} }: Actor): boolean {
    if (surface !== this.surface || asker.id !== id || asker.kind !== kind || asker.tenant !== tenant) return false;
    return tenant !== undefined || sameValue(asker.attributes ?? {}, attributes);
  }

  /** Gives each chunk of a streaming capability, and last the result, which holds them all. */
  async *stream(entry: ToolEntry, args: unknown, origin: CallOrigin): AsyncGenerator<ToolProgress | ToolResult> {
    const id = entry.capability?.id as string;
    const chunks: JsonValue[] = [];
    const budget = this.present.budget();
    let unwritable: ToolResult | undefined;
    for await (const event of this.runtime.stream(id, entry.input.read(args), this.callOptions(origin))) {
      if (event.status === "completed") yield unwritable ?? { status: "ok", data: chunks };
      else if (event.status !== "chunk") yield await this.present.result(entry, event, args);
      // After a chunk that cannot be shown the rest are still read, since leaving would stop a write half way.
      else if (!unwritable) {
        try {
          chunks.push(await toJson(event.chunk, budget, false));
        } catch (cause) {
          unwritable = this.present.unwritable(entry, cause);
          continue;
        }
        yield { status: "streaming", index: chunks.length - 1, chunk: chunks.at(-1) as JsonValue };
      }
    }
  }

  callOptions({ actor, context, correlationId, toolCallId, signal }: CallOrigin) {
    return { actor, context, correlationId, toolCallId: toolCallId || undefined, signal, surface: this.surface };
  }
}
