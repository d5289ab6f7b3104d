// What agents can reach, and behind which gates, as plain JSON.
import type { StandardSchemaV1 } from "@standard-schema/spec";
import {
  type AgentPolicy,
  type AgentRuntime,
  type Capability,
  type CapabilityLimit,
  type CapabilityRegistry,
  type JsonSchema,
  type McpAnnotations,
  type PolicyPhase,
  type Risk,
  type RuntimeInspection,
  type SideEffect,
  SURFACES,
  type Surface,
} from "../core/index.js";
import {
  declaredJsonSchema,
  flattenPolicies,
  optionRules as is,
  middlewareCount,
  toolNameOf,
} from "../core/internal.js";
import { codeDigest } from "./code-digest.js";

export const SNAPSHOT_VERSION = 1;

export interface PolicyEntry {
  name: string;
  phases: PolicyPhase[];
  shadow?: boolean;
  /** Here and below, a function stands as a digest of its text. */
  code: string;
}

export interface LimitEntry {
  /** `actor`, `tenant`, `all`, or the digest of the function that gives the key. */
  per: string;
  max: number;
  windowMs: number;
  cost?: string;
}

/** A schema that has no JSON Schema is `"opaque"`; one that is absent takes anything. */
export type SchemaEntry = JsonSchema | "opaque" | undefined;

export interface CapabilityEntry {
  id: string;
  description: string;
  surfaces: Surface[];
  sideEffect: SideEffect;
  risk: Risk;
  tags: string[];
  approval: { required: boolean; by?: "requester"; type?: string; minApprovers: number; expiresInMs?: number };
  /** Its own, which follow the runtime's. */
  policies: PolicyEntry[];
  limits: LimitEntry[];
  redact: { output?: string; approvalInput?: string };
  /** How many oRPC middlewares it has. */
  middleware: number;
  idempotent: boolean;
  retry?: { maxAttempts: number; backoffMs?: number; retryOn?: string };
  timeoutMs?: number;
  maxChunks?: number;
  toolNames: { aiSdk?: string; mcp?: string };
  mcpAnnotations?: McpAnnotations;
  mcpScopes?: string[];
  input?: SchemaEntry;
  output?: SchemaEntry;
}

export type NumericDefaults = Omit<RuntimeInspection["defaults"], "limits">;

/** What is optional is left out while it is unused. */
export interface RuntimeEntry {
  policies: PolicyEntry[];
  approvals: Omit<RuntimeInspection["approvals"], "runs"> & { runs?: boolean };
  audit: RuntimeInspection["audit"];
  defaults: NumericDefaults & { limits?: LimitEntry[] };
}

export interface DriftSnapshot {
  version: number;
  /** Absent if it was taken from a registry. */
  runtime?: RuntimeEntry;
  /** In order of id. */
  capabilities: CapabilityEntry[];
  /** The procedures that have no `meta.agent`. */
  excluded: string[];
}

const optionalDigest = (code: Parameters<typeof codeDigest>[0] | undefined) => code && codeDigest(code);

const policyEntries = (policies: readonly AgentPolicy[]): PolicyEntry[] =>
  flattenPolicies(policies).map(({ name, phases, shadow, evaluate }) => ({
    name,
    phases: [...new Set(phases)].sort(),
    shadow: shadow || undefined,
    code: codeDigest(evaluate),
  }));

const limitEntry = ({ per, max, windowMs, cost }: CapabilityLimit): LimitEntry => ({
  per: typeof per === "function" ? codeDigest(per) : per,
  max,
  windowMs,
  cost: optionalDigest(cost),
});

const byText = (a: string, b: string) => Number(a > b) - Number(a < b);

export const withSortedKeys = <T>(value: T): T =>
  is.isRecord(value) ? (Object.fromEntries(Object.entries(value).sort(([a], [b]) => byText(a, b))) as T) : value;

/** Orders keys, and the lists whose order means nothing, so that moving a field changes no line. */
const inOrder = (key: string, value: unknown) =>
  Array.isArray(value) && (key === "required" || key === "enum") ? value.toSorted() : withSortedKeys(value);

function schemaEntry(declared: StandardSchemaV1 | undefined): SchemaEntry {
  if (!declared) return undefined;
  const { schema } = declaredJsonSchema(declared);
  return schema ? JSON.parse(JSON.stringify({ ...schema, $schema: undefined }, inOrder)) : "opaque";
}

export function capabilityEntry(capability: Capability): CapabilityEntry {
  const { description, expose, sideEffect, risk, tags, approval, redact, retry, ...meta } = capability.meta;
  const toolName = (surface: "aiSdk" | "mcp") => (expose[surface] ? toolNameOf(capability, surface) : undefined);
  return {
    id: capability.id,
    description,
    surfaces: SURFACES.filter((surface) => expose[surface] === true),
    sideEffect,
    risk,
    tags: [...new Set(tags)].sort(),
    approval: {
      required: approval?.required === true,
      by: approval?.by === "requester" ? approval.by : undefined,
      type: approval?.type,
      minApprovers: approval?.minApprovers ?? (approval?.by === "requester" ? 0 : 1),
      expiresInMs: approval?.expiresInMs,
    },
    policies: policyEntries(meta.policies ?? []),
    limits: (meta.limits ?? []).map(limitEntry),
    redact: { output: optionalDigest(redact?.output), approvalInput: optionalDigest(redact?.approvalInput) },
    middleware: middlewareCount(capability.procedure),
    idempotent: meta.idempotent === true,
    retry: retry?.maxAttempts
      ? { maxAttempts: retry.maxAttempts, backoffMs: retry.backoffMs, retryOn: optionalDigest(retry.retryOn) }
      : undefined,
    timeoutMs: meta.timeoutMs,
    maxChunks: meta.stream?.maxChunks,
    toolNames: { aiSdk: toolName("aiSdk"), mcp: toolName("mcp") },
    mcpAnnotations: withSortedKeys(meta.adapters?.mcp?.annotations),
    mcpScopes: meta.adapters?.mcp?.scopes?.toSorted(),
    input: schemaEntry(capability.inputSchema),
    output: schemaEntry(capability.outputSchema),
  };
}

export function runtimeEntry(runtime: AgentRuntime): RuntimeEntry {
  const { policies, approvals, audit, defaults } = runtime.inspect();
  return {
    policies: policyEntries(policies),
    approvals: { ...approvals, runs: approvals.runs || undefined },
    audit,
    defaults: { ...defaults, limits: defaults.limits.length > 0 ? defaults.limits.map(limitEntry) : undefined },
  };
}

export function takeSnapshot(source: AgentRuntime | CapabilityRegistry): DriftSnapshot {
  const { capabilities, excluded } = ("registry" in source ? source.registry : source).inspect();
  return {
    version: SNAPSHOT_VERSION,
    runtime: "registry" in source ? runtimeEntry(source) : undefined,
    capabilities: capabilities.map(capabilityEntry).sort((a, b) => byText(a.id, b.id)),
    excluded: excluded.toSorted(),
  };
}
