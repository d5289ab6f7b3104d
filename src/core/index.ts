export { type Actor, type ActorKind, type ActorRef, readActor } from "./actor.js";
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
export { resultOfOutcome } from "./approvals/outcome.js";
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
export { AuditDroppedError, type AuditGap, gapEvent, gapOf, joinGaps } from "./audit/gap.js";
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
export {
  type AgentMeta,
  type CapabilityLimit,
  type CapabilityMeta,
  isRepeatable,
  type McpAnnotations,
  oauthScopesRule,
  RISKS,
  type Risk,
  SIDE_EFFECTS,
  type SideEffect,
  SURFACES,
  type Surface,
} from "./capabilities/meta.js";
export { middlewareCount } from "./capabilities/orpc.js";
export {
  type CapabilityQuery,
  type CapabilityRegistry,
  createCapabilityRegistry,
  overrideHandlers,
  type RegistryInspection,
} from "./capabilities/registry.js";
export { type ToolNaming, type ToolSurface, toolNameOf, toolNameProblems } from "./capabilities/tool-names.js";
export { nearestName } from "./config/nearest.js";
export * as optionRules from "./config/rules.js";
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
export { type ChargeOutcome, ceilingOf, type LimitCharge, type LimitStore, withinLimit } from "./limits/store.js";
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
  flattenPolicies,
  type PolicyPhase,
  type PolicyRequest,
  shadow,
} from "./policies/policy.js";
export {
  type ConfirmOptions,
  type DescribeOptions,
  type DiscoveryScope,
  type InvokeOptions,
  type ResumeOptions,
  scopeRule,
} from "./runtime/call-options.js";
export type { CapabilityDescriptor } from "./runtime/describe.js";
export type { Explanation } from "./runtime/explain.js";
export type { AgentRuntimeOptions, ApprovalOptions, ApprovalRunOptions, RuntimeDefaults } from "./runtime/options.js";
export { DEFAULTS as RUNTIME_DEFAULTS } from "./runtime/options.js";
export { type CapabilityResult, type StreamEvent, unwrap } from "./runtime/results.js";
export { type AgentRuntime, createAgentRuntime, type RuntimeInspection, untyped } from "./runtime/runtime.js";
export {
  declaredJsonSchema,
  inputJsonSchema,
  type JsonSchema,
  NATIVE_KEYWORD,
  type NativeType,
  outputJsonSchema,
  PREPROCESSED_KEYWORD,
  registerSchemaConverter,
  resolveRef,
  type SchemaConverter,
  schemasIn,
} from "./schemas/json-schema.js";
export { unref } from "./timers.js";
export type { SpanAttributes, SpanName, SpanOptions, TracingAdapter, TracingSpan } from "./tracing.js";
export { decodeValue, encodeValue } from "./values/codec.js";
export type { MaybePromise } from "./values/kinds.js";
export { sameValue } from "./values/same.js";
