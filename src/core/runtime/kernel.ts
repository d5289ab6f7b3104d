import { Agenda } from "../approvals/agenda.js";
import type { ApprovalCoordinator } from "../approvals/coordinator.js";
import { createInMemoryApprovalCoordinator } from "../approvals/memory.js";
import { OwedWrites } from "../approvals/owed-writes.js";
import { Auditor } from "../audit/auditor.js";
import type { Capability } from "../capabilities/collect.js";
import { createRunner, type ProcedureRunner } from "../capabilities/runner.js";
import { SURFACES, type Surface } from "../capabilities/traits.js";
import { assertValid } from "../config/rules.js";
import { createInMemoryLimitStore } from "../limits/memory.js";
import type { LimitStore } from "../limits/store.js";
import { type AgentPolicy, flattenPolicies, type PolicyPhase, type PolicyRequest } from "../policies/policy.js";
import type { TracingAdapter } from "../tracing.js";
import { frozenCopy } from "../values/copy.js";
import { Background } from "./background.js";
import { Callbacks } from "./callbacks.js";
import {
  type AgentRuntimeOptions,
  type ApprovalOptions,
  DEFAULTS,
  type RuntimeDefaults,
  runtimeOptionsRule,
} from "./options.js";

/** A capability with the policies that a runtime puts on it. */
export interface Governed extends Capability {
  readonly policies: Readonly<Record<PolicyPhase, readonly AgentPolicy[]>>;
  /** What a policy is told of it. */
  readonly summary: PolicyRequest["capability"];
  readonly run: ProcedureRunner;
}

/** A runtime's settings and services, resolved once. */
export interface Kernel {
  readonly capabilities: ReadonlyMap<string, Governed>;
  readonly exposed: Readonly<Record<Surface, readonly Governed[]>>;
  readonly policies: readonly AgentPolicy[];
  readonly approvals: ApprovalOptions<unknown> & { coordinator: ApprovalCoordinator; rejectSelfApproval: boolean };
  /** Who to wake when an approval changes in this process. */
  readonly approvalWaiters: Map<string, Set<() => void>>;
  readonly agenda: Agenda;
  readonly owedWrites: OwedWrites;
  readonly callbacks: Callbacks;
  readonly limits: LimitStore;
  readonly audit: Auditor;
  readonly tracing: TracingAdapter | undefined;
  readonly background: Background;
  readonly defaults: Readonly<RuntimeDefaults>;
  now(): Date;
}

function withPolicies(capability: Capability, shared: readonly AgentPolicy[]): Governed {
  const all = [...shared, ...flattenPolicies(capability.meta.policies ?? [])];
  const of = (phase: PolicyPhase) => all.filter(({ phases }) => phases.includes(phase));
  const { id, path, meta, inputSchema, outputSchema, procedure } = capability;
  const policies = { discovery: of("discovery"), invocation: of("invocation"), execution: of("execution") };
  const summary = Object.freeze({ id, meta });
  return {
    id,
    path,
    meta,
    inputSchema,
    outputSchema,
    procedure,
    policies,
    summary,
    run: createRunner(procedure, path),
  };
}

export function createKernel<TRouter>(options: AgentRuntimeOptions<TRouter>): Kernel {
  assertValid("runtime options", options, runtimeOptionsRule);
  const { registry, approvals, tracing, now = () => new Date() } = options;
  const policies = frozenCopy(flattenPolicies(options.policies ?? []));
  const background = new Background(options.onError);
  const chosenDefaults = Object.entries(options.defaults ?? {}).filter(([, value]) => value !== undefined);
  const governed = registry.capabilities().map((capability) => withPolicies(capability, policies));
  const exposed = SURFACES.map((surface) => [surface, governed.filter(({ meta }) => meta.expose[surface] === true)]);
  return {
    capabilities: new Map(governed.map((capability) => [capability.id, capability])),
    exposed: Object.fromEntries(exposed),
    policies,
    approvals: {
      ...approvals,
      coordinator: approvals?.coordinator ?? createInMemoryApprovalCoordinator(),
      rejectSelfApproval: approvals?.rejectSelfApproval ?? true,
    },
    approvalWaiters: new Map(),
    agenda: new Agenda(now),
    owedWrites: new OwedWrites(),
    callbacks: new Callbacks(background),
    limits: options.limits ?? createInMemoryLimitStore({ now }),
    audit: new Auditor(options.audit ?? [], now, background),
    tracing,
    background,
    defaults: frozenCopy({ ...DEFAULTS, ...Object.fromEntries(chosenDefaults) }),
    now,
  };
}
