import type { AuditSubject } from "../audit/events.js";
import type { Capability } from "../capabilities/collect.js";
import { toolNameOf } from "../capabilities/tool-names.js";
import { Span, type SpanAttributes } from "../tracing.js";
import type { Kernel } from "./kernel.js";

/** A call's own span, with the attributes of OpenTelemetry's `execute_tool` convention beside ours. */
export function startCallSpan(
  { tracing, background }: Kernel,
  { executionId, surface, actor, capabilityId, correlationId }: AuditSubject,
  capability: Capability | undefined,
  toolCallId: string | undefined,
): Span | undefined {
  if (!tracing) return undefined;
  const isModels = surface === "aiSdk" || surface === "mcp";
  const attributes = {
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.type": "function",
    "gen_ai.tool.name": capability && isModels ? toolNameOf(capability, surface) : capabilityId,
    "gen_ai.tool.description": capability?.meta.description,
    "gen_ai.tool.call.id": toolCallId,
    "orpc_agent.execution_id": executionId,
    "orpc_agent.surface": surface,
    "orpc_agent.actor_kind": actor.kind,
    "orpc_agent.capability_id": capabilityId,
    "orpc_agent.correlation_id": correlationId,
    "orpc_agent.side_effect": capability?.meta.sideEffect,
    "orpc_agent.risk": capability?.meta.risk,
  };
  const known = Object.fromEntries(Object.entries(attributes).filter(([, value]) => value !== undefined));
  const report = (error: unknown) => background.report("The tracing adapter failed", error);
  return new Span(tracing, report, "agent.capability_call", { attributes: known as SpanAttributes, actorId: actor.id });
}
