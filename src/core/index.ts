export type { Actor, ActorKind, ActorRef } from "./actor.js";
export type {
  ApprovalChange,
  ApprovalCoordinator,
  ApprovalProgress,
  ApprovalTransition,
  CreateOutcome,
  DueApproval,
  StoredActor,
  StoredApproval,
  StoredDecision,
} from "./approvals/coordinator.js";
export type { ApprovalDemand } from "./approvals/demand.js";
export type { ApprovalDesk } from "./approvals/desk.js";
export { createInMemoryApprovalCoordinator } from "./approvals/memory.js";
export type { ApprovalNotifier } from "./approvals/notifier.js";
export {
  APPROVAL_STATUSES,
  type ApprovalCountFilter,
  type ApprovalDecision,
  type ApprovalFilter,
  type ApprovalOutcome,
  type ApprovalRecord,
  type ApprovalStatus,
} from "./approvals/record.js";
export { approvalTransitions } from "./approvals/transitions.js";
export type { AuditConfig, AuditOptions } from "./audit/auditor.js";
export type {
  AuditData,
  AuditEvent,
  AuditEventType,
  AuditSink,
  DenialReason,
  PolicyDecisionRecord,
} from "./audit/events.js";
export { AUDIT_EVENT_TYPES } from "./audit/events.js";
export { AuditDroppedError } from "./audit/gap.js";
export {
  type AgentContext,
  agentMeta,
  agentProcedure,
  type WithAgentContext,
  type WithAgentMeta,
} from "./capabilities/agent-procedure.js";
export type { Capability } from "./capabilities/collect.js";
export type {
  CapabilityChunk,
  CapabilityContext,
  CapabilityId,
  CapabilityInput,
  CapabilityOutput,
  KnownId,
  RouterContext,
  UnknownRouter,
} from "./capabilities/inference.js";
export type { AgentMeta, CapabilityLimit, CapabilityMeta } from "./capabilities/meta.js";
export type { McpAnnotations } from "./capabilities/meta-fields.js";
export {
  type CapabilityQuery,
  type CapabilityRegistry,
  createCapabilityRegistry,
  type RegistryInspection,
} from "./capabilities/registry.js";
export type { ToolNaming, ToolSurface } from "./capabilities/tool-names.js";
export { RISKS, type Risk, SIDE_EFFECTS, type SideEffect, SURFACES, type Surface } from "./capabilities/traits.js";
export { ConfigurationError } from "./config/rules.js";
export {
  CapabilityError,
  type CapabilityErrorOptions,
  type ErrorCode,
  type ModelError,
  type Stage,
  toModelError,
} from "./errors.js";
export { createInMemoryLimitStore } from "./limits/memory.js";
export type { ChargeOutcome, LimitCharge, LimitStore } from "./limits/store.js";
export {
  type ApprovalDemandOptions,
  type ApprovalParty,
  allow,
  deny,
  hide,
  type PolicyDecision,
  requireApproval,
} from "./policies/decisions.js";
export {
  type AgentPolicy,
  type CallPolicyRequest,
  composePolicies,
  type DiscoveryPolicyRequest,
  definePolicy,
  type PolicyPhase,
  type PolicyRequest,
  shadow,
} from "./policies/policy.js";
export type {
  ConfirmOptions,
  DescribeOptions,
  DiscoveryScope,
  InvokeOptions,
  ResumeOptions,
} from "./runtime/call-options.js";
export type { CapabilityDescriptor } from "./runtime/describe.js";
export type { Explanation } from "./runtime/explain.js";
export type { AgentRuntimeOptions, ApprovalOptions, ApprovalRunOptions, RuntimeDefaults } from "./runtime/options.js";
export { type CapabilityResult, type StreamEvent, unwrap } from "./runtime/results.js";
export { type AgentRuntime, createAgentRuntime, type RuntimeInspection } from "./runtime/runtime.js";
export { type JsonSchema, registerSchemaConverter, type SchemaConverter } from "./schemas/json-schema.js";
export type { SpanAttributes, SpanName, SpanOptions, TracingAdapter, TracingSpan } from "./tracing.js";
export type { MaybePromise } from "./values/kinds.js";
