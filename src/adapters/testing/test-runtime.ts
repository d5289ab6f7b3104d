import {
  type Actor,
  type AgentContext,
  type AgentRuntime,
  type AgentRuntimeOptions,
  type ApprovalDecision,
  type ApprovalRecord,
  type CapabilityContext,
  type CapabilityDescriptor,
  type CapabilityId,
  type CapabilityInput,
  type CapabilityOutput,
  type CapabilityResult,
  createAgentRuntime,
  type DescribeOptions,
  type InvokeOptions,
  type KnownId,
  type ResumeOptions,
  type RouterContext,
  type Surface,
} from "../../core/index.js";
import { optionRules as is, overrideHandlers, untyped } from "../../core/internal.js";
import { type ApprovalProbe, approvalProbe, testApprover } from "./approval-probe.js";
import { type CapturedAudit, capturedAudit, fakeActor, type TestClock, testClock } from "./fakes.js";

type Overrides<TRouter> = {
  [Id in CapabilityId<TRouter>]?: (options: {
    input: CapabilityInput<TRouter, Id>;
    context: CapabilityContext<TRouter, Id> & { agent: AgentContext };
    signal: AbortSignal;
  }) => unknown;
};

export interface AgentTestRuntimeOptions<TRouter>
  extends Pick<AgentRuntimeOptions<TRouter>, "registry" | "policies" | "defaults" | "tracing"> {
  /** @default approvalProbe() */
  approvals?: ApprovalProbe | "auto-approve" | "auto-reject";
  /** @default fakeActor() */
  actor?: Actor;
  /** @default {} */
  context?: RouterContext<TRouter>;
  /** Handlers to use in place of the real ones, by capability id. Middleware and schemas still apply. @default {} */
  overrides?: Overrides<NoInfer<TRouter>>;
  /** @default testClock() */
  clock?: TestClock;
}

/** The real runtime, with an actor and a context filled in. Its surface defaults to `test`. */
export interface AgentTestRuntime<TRouter> {
  readonly runtime: AgentRuntime<TRouter>;
  readonly approvals: ApprovalProbe;
  readonly audit: CapturedAudit;
  readonly clock: TestClock;
  invoke<TId extends string>(
    id: KnownId<TRouter, TId>,
    input?: CapabilityInput<TRouter, TId>,
    options?: Partial<InvokeOptions<CapabilityContext<TRouter, TId>>>,
  ): Promise<CapabilityResult<CapabilityOutput<TRouter, TId>>>;
  describe(
    surface?: Surface,
    options?: Partial<DescribeOptions<RouterContext<TRouter>>>,
  ): Promise<CapabilityDescriptor[]>;
  resume(approvalId: string, options?: Partial<ResumeOptions<RouterContext<TRouter>>>): Promise<CapabilityResult>;
}

const automatic = is.oneOf(["auto-approve", "auto-reject"]);
const optionsRule = is.shape(
  {
    registry: is.withMethods("capabilities"),
    policies: is.anything,
    defaults: is.anything,
    tracing: is.anything,
    approvals: (value, at) => (typeof value === "string" ? automatic : is.withMethods("attach"))(value, at),
    actor: is.object,
    context: is.object,
    overrides: is.object,
    clock: is.withMethods("now"),
  },
  ["registry"],
);

export function createAgentTestRuntime<TRouter>(options: AgentTestRuntimeOptions<TRouter>): AgentTestRuntime<TRouter> {
  is.assertValid("test runtime options", options, optionsRule);
  const { policies, defaults, tracing, approvals, actor = fakeActor(), context = {}, clock = testClock() } = options;
  const probe = typeof approvals === "object" ? approvals : approvalProbe();
  const audit = capturedAudit();

  async function decideAtOnce(record: ApprovalRecord): Promise<ApprovalDecision> {
    const { id, minApprovers, needsConfirmation } = record;
    const last = minApprovers === 0 ? record.actor : testApprover();
    if (approvals === "auto-reject") return { status: "rejected", approver: last };
    if (needsConfirmation && minApprovers > 0) await probe.approve(id, record.actor);
    for (let number = minApprovers; number > 1; number--) await probe.approve(id, testApprover(number));
    return { status: "approved", approver: last };
  }

  const runtime = createAgentRuntime({
    registry: overrideHandlers(options.registry, (options.overrides ?? {}) as Parameters<typeof overrideHandlers>[1]),
    approvals: { coordinator: probe, handler: typeof approvals === "string" ? decideAtOnce : undefined },
    now: () => clock.now(),
    policies,
    defaults,
    tracing,
    audit,
  });
  probe.attach(runtime);

  const real = untyped(runtime);
  return {
    runtime,
    approvals: probe,
    audit,
    clock,
    invoke: (id, input, call) =>
      real.invoke(id as string, input, { actor, context, surface: "test", ...call }) as never,
    describe: (surface = "test", call) => real.describe(surface, { actor, context, ...call }),
    resume: (approvalId, call) => real.resume(approvalId, { context, ...call }),
  };
}
