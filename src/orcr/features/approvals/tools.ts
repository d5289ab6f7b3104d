// Agents' tool calls as capabilities, so that every decision is in the audit trail and can wait for an approval.
import { os } from "@orpc/server";
import { z } from "zod";
import {
  type AgentMeta,
  type ApprovalRecord,
  agentProcedure,
  allow,
  definePolicy,
  deny,
  hide,
  requireApproval,
} from "../../../core/index.js";
import type { ToolCall } from "../../contract/tool-call.js";
import type { Verdict } from "../../permissions/decide.js";

export interface ToolContext {
  /** Only the server's own gate has one. */
  verdict?: Verdict;
  /** How long an approval may wait. */
  expiresInMs: number;
}

const callSchema = z.object({
  tool: z.string(),
  command: z.string().optional(),
  foreignSyntax: z.boolean().optional(),
  leavesSandbox: z.boolean().optional(),
  confined: z.boolean().optional(),
  cwd: z.string().optional(),
  paths: z.array(z.string()).optional(),
  /** Where `paths` really lead, if a link makes that another place. */
  targets: z.array(z.string()).optional(),
  searches: z.object({ endings: z.array(z.string()).optional() }).optional(),
  url: z.string().optional(),
  host: z.string().optional(),
  input: z.unknown().optional(),
});

export type RecordedCall = ToolCall & { targets?: string[] };

export const isToolCall = (capabilityId = "") => capabilityId.startsWith("tool.");

export const callOf = ({ capabilityId, input }: ApprovalRecord) =>
  ({ ...(input as object), kind: capabilityId.replace("tool.", "") }) as RecordedCall;

const permissions = definePolicy<ToolContext>("permissions", ({ context: { verdict, expiresInMs } }) => {
  if (!verdict) return hide();
  if (verdict.say === "run") return allow(verdict.by);
  if (verdict.say === "refuse") return deny(verdict.by, verdict.why);
  return requireApproval({ reason: verdict.why, approvalType: verdict.by, expiresInMs });
});

/** A request is resumed on the surface that it was stored with, which in a home of version 1 is `workflow`. */
const expose = { direct: true, workflow: true };

/** The handler has nothing to do: the call's completion is the permission, and the agent's program does the rest. */
const tool = (description: string, sideEffect: AgentMeta["sideEffect"], risk: AgentMeta["risk"]) =>
  agentProcedure(os.$context<ToolContext>())
    .meta({ agent: { description, sideEffect, risk, expose, policies: [permissions] } })
    .input(callSchema)
    .handler(() => undefined);

export const tools = {
  shell: tool("Let an agent run a command.", "destructive", "high"),
  read: tool("Let an agent read files.", "read", "low"),
  edit: tool("Let an agent change files.", "write", "medium"),
  fetch: tool("Let an agent use the network.", "external", "medium"),
  network: tool("Let an agent's commands reach a host from the sandbox.", "external", "medium"),
  mcp: tool("Let an agent call a tool of an MCP server.", "external", "medium"),
  other: tool("Let an agent use one of its program's own tools.", "write", "medium"),
} satisfies Record<ToolCall["kind"], unknown>;
