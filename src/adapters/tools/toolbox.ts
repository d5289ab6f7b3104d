import {
  type Actor,
  type AgentRuntime,
  type ApprovalRecord,
  type Capability,
  type CapabilityResult,
  type ToolSurface,
  toolNameOf,
} from "../../core/index.js";
import { type Catalog, catalogOf, gated, type ToolEntry } from "./catalog.js";
import { type JsonValue, toJson } from "./json.js";
import type { Caller, ToolSetOptions } from "./options.js";
import { Presenter, type ToolProgress, type ToolResult } from "./results.js";

/** The signal that aborts when either does. */
export const eitherSignal = (first?: AbortSignal, second?: AbortSignal) =>
  first && second && first !== second ? AbortSignal.any([first, second]) : (first ?? second);

const isSameCaller = (a: Actor, b: Actor) => a.id === b.id && a.kind === b.kind && a.tenant === b.tenant;

/** Lists and calls a runtime's tools on one surface. Every tool adapter is a thin layer over this. */
export class Toolbox {
  readonly catalog: Catalog;
  readonly present: Presenter;

  constructor(
    readonly runtime: AgentRuntime,
    private readonly surface: ToolSurface,
    private readonly options: ToolSetOptions,
  ) {
    this.catalog = catalogOf(runtime.registry, surface, options);
    this.present = new Presenter(runtime, options);
  }

  async list({ actor, context, correlationId }: Caller, signal?: AbortSignal): Promise<ToolEntry[]> {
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
  find(name: string): ToolEntry | undefined {
    const { byName, resume } = this.catalog;
    return name === resume.name && this.options.approvals?.resumeTool ? resume : byName.get(name);
  }

  /** The capability that would have this name, were it exposed. */
  unexposed(name: string): Capability | undefined {
    const { surface, options } = this;
    return this.runtime.registry
      .capabilities()
      .find((each) => each.meta.expose[surface] !== true && toolNameOf(each, surface, options.toolNaming) === name);
  }

  /** Makes the call, and leaves its result as the runtime gave it. */
  private run(entry: ToolEntry, args: unknown, caller: Caller, signal?: AbortSignal): Promise<CapabilityResult> {
    const input = entry.input.read(args);
    if (!entry.capability) return this.resume(input as string, caller, signal);
    return this.runtime.invoke(entry.capability.id, input, this.callOptions(caller, signal));
  }

  /** The request with this id, if this caller made it on this surface. */
  async ownRequest(approvalId: unknown, { actor }: Caller): Promise<ApprovalRecord | undefined> {
    const record = typeof approvalId === "string" ? await this.runtime.approvals.get(approvalId) : undefined;
    return record?.surface === this.surface && isSameCaller(record.actor, actor) ? record : undefined;
  }

  /** Runs an approved request only if this caller made it, on this surface. */
  resume(approvalId: string, { actor, context }: Caller, signal?: AbortSignal): Promise<CapabilityResult> {
    return this.runtime.resume(approvalId, { context, signal, actor, orOutcome: true, expectedSurface: this.surface });
  }

  async call(entry: ToolEntry, args: unknown, caller: Caller, signal?: AbortSignal): Promise<ToolResult> {
    return await this.present.result(entry, await this.run(entry, args, caller, signal), args);
  }

  /** Gives each chunk of a streaming capability, and last the result, which holds them all. */
  async *stream(
    entry: ToolEntry,
    args: unknown,
    caller: Caller,
    signal?: AbortSignal,
  ): AsyncGenerator<ToolProgress | ToolResult> {
    const id = entry.capability?.id as string;
    const chunks: JsonValue[] = [];
    const budget = this.present.budget();
    let unwritable: ToolResult | undefined;
    for await (const event of this.runtime.stream(id, entry.input.read(args), this.callOptions(caller, signal))) {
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

  callOptions({ actor, context, correlationId }: Caller, signal?: AbortSignal) {
    return { actor, context, correlationId, signal, surface: this.surface };
  }
}
