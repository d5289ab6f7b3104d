import { type ApprovalDesk, createApprovalDesk } from "../approvals/desk.js";
import type {
  CapabilityChunk,
  CapabilityContext,
  CapabilityInput,
  CapabilityOutput,
  KnownId,
  RouterContext,
  UnknownRouter,
} from "../capabilities/inference.js";
import type { CapabilityRegistry } from "../capabilities/registry.js";
import type { Surface } from "../capabilities/traits.js";
import type { AgentPolicy } from "../policies/policy.js";
import type { ConfirmOptions, DescribeOptions, InvokeOptions, ResumeOptions } from "./call-options.js";
import { confirm } from "./confirm.js";
import { type CapabilityDescriptor, describe } from "./describe.js";
import { type Explanation, explain } from "./explain.js";
import { FollowUp } from "./follow-up.js";
import { begin, carryOut, recordMissingScope } from "./invoke.js";
import { createKernel } from "./kernel.js";
import type { AgentRuntimeOptions, RuntimeDefaults } from "./options.js";
import type { CapabilityResult, StreamEvent } from "./results.js";
import { resume } from "./resume.js";
import { streamCall } from "./stream.js";

/** The settings in force, for tools that review them. */
export interface RuntimeInspection {
  /** With compositions opened up. */
  policies: readonly AgentPolicy[];
  defaults: Readonly<RuntimeDefaults>;
  approvals: { rejectSelfApproval: boolean; hasHandler: boolean; hasAuthorize: boolean; runs: boolean };
  audit: { sinks: number; strict: boolean };
}

type CallArguments<TRouter, TId extends string> = [
  id: KnownId<TRouter, TId>,
  input: CapabilityInput<TRouter, TId>,
  options: InvokeOptions<CapabilityContext<TRouter, TId>>,
];

export interface AgentRuntime<TRouter = UnknownRouter> {
  readonly registry: CapabilityRegistry<TRouter>;
  readonly approvals: ApprovalDesk;
  /** Makes a governed call. It never rejects: every failure is a result. */
  invoke<TId extends string>(
    ...call: CallArguments<TRouter, TId>
  ): Promise<CapabilityResult<CapabilityOutput<TRouter, TId>>>;
  /** As `invoke`, giving each chunk as it comes and then the result. Leaving the loop stops the producer. */
  stream<TId extends string>(
    ...call: CallArguments<TRouter, TId>
  ): AsyncGenerator<StreamEvent<CapabilityChunk<TRouter, TId>>, void, undefined>;
  /** Says what `invoke` would decide and why. It runs, charges and records nothing. */
  explain<TId extends string>(...call: CallArguments<TRouter, TId>): Promise<Explanation>;
  /** Runs an approved request, once. It never rejects. */
  resume(approvalId: string, options: ResumeOptions<RouterContext<TRouter>>): Promise<CapabilityResult>;
  /** Takes the requester's yes or no, and runs the call if it needs nothing more. It never rejects. */
  confirm(approvalId: string, options: ConfirmOptions<RouterContext<TRouter>>): Promise<CapabilityResult>;
  /** Lists what the actor may know of on a surface, in registry order. */
  describe(surface: Surface, options: DescribeOptions<RouterContext<TRouter>>): Promise<CapabilityDescriptor[]>;
  /** Does the work on approvals that is due, and waits for it, for the hooks, and for the sinks to settle every event. */
  flush(): Promise<void>;
  /** Stops looking for work on approvals, and waits for what has begun. Call it before closing the store. */
  close(): Promise<void>;
  /** Hands a fault that no result carries to `onError`. Adapters use it. */
  report(what: string, cause: unknown): void;
  /** Puts on record a call that was refused because its credential lacks a scope. It runs nothing. Adapters use it. */
  recordMissingScope(id: string, options: InvokeOptions): Promise<void>;
  /** The runtime's clock. */
  now(): Date;
  inspect(): RuntimeInspection;
}

/** A runtime with its router's type forgotten, as adapters use it. */
export const untyped = <TRouter>(runtime: AgentRuntime<TRouter>) => runtime as unknown as AgentRuntime;

export function createAgentRuntime<TRouter>(options: AgentRuntimeOptions<TRouter>): AgentRuntime<TRouter> {
  const kernel = createKernel(options);
  const { policies, defaults, approvals, audit, agenda, callbacks, owedWrites } = kernel;
  const followUp = new FollowUp(kernel);
  if (audit.enabled || followUp.pollMs !== undefined) agenda.start(followUp);

  async function flush(): Promise<void> {
    if (!callbacks.isInside) {
      await owedWrites.retry();
      await agenda.look();
      await callbacks.settled();
    }
    await kernel.background.settled();
    await audit.flush();
  }

  const runtime: AgentRuntime = {
    registry: options.registry as CapabilityRegistry,
    approvals: createApprovalDesk(kernel),
    invoke: (id, input, call) => carryOut(begin(kernel, id, input, call)) as never,
    stream: (id, input, call) => streamCall(() => begin(kernel, id, input, call)) as never,
    explain: (id, input, call) => explain(begin(kernel, id, input, call, true)),
    resume: (approvalId, call) => resume(kernel, approvalId, call),
    confirm: (approvalId, call) => confirm(kernel, approvalId, call),
    describe: (surface, call) => describe(kernel, surface, call),
    flush,
    close() {
      agenda.stop();
      followUp.stop();
      owedWrites.stop();
      return flush();
    },
    report: (what, cause) => kernel.background.report(what, cause),
    recordMissingScope: (id, call) => recordMissingScope(begin(kernel, id, undefined, call)),
    now: kernel.now,
    inspect: () => ({
      policies,
      defaults,
      approvals: {
        rejectSelfApproval: approvals.rejectSelfApproval,
        hasHandler: approvals.handler !== undefined,
        hasAuthorize: approvals.authorize !== undefined,
        runs: approvals.run !== undefined,
      },
      audit: { sinks: audit.options.sinks.length, strict: audit.options.strict === true },
    }),
  };
  return runtime as unknown as AgentRuntime<TRouter>;
}
