// Agents' tool calls as capabilities, so that rules are policies and every decision is in the audit trail.

import { os } from "@orpc/server";
import { z } from "zod";
import { type AgentMeta, agentProcedure, allow, definePolicy, deny, requireApproval } from "../../../core/index.js";
import type { Caller } from "../../contract/caller.js";
import type { ToolCall } from "../../contract/tool-call.js";
import type { Ruling } from "../../permissions/rules.js";
import type { ModeVerdict } from "../../providers/provider.js";

export interface ToolContext {
  caller: Caller;
  /** How long an approval may wait. */
  expiresInMs: number;
  /** `ask` too when it is the agent's program that asks. */
  verdict: ModeVerdict;
  ruling: Ruling;
}

const callSchema = z.object({
  tool: z.string(),
  command: z.string().optional(),
  paths: z.array(z.string()).optional(),
  url: z.string().optional(),
  input: z.unknown().optional(),
});

/** An allowance that the audit trail can name. */
const allowBy = (code: string) => ({ type: "allow", code }) as const;

const denyRules = definePolicy<ToolContext>("permissions.deny", ({ context: { ruling, expiresInMs } }) => {
  if (ruling.denied)
    return deny(ruling.denied, `The owner's rule ${ruling.denied} forbids this. Do not try another way.`);
  if (!ruling.doubted) return allow();
  const reason = `It cannot be shown to keep the rule ${ruling.doubted}.`;
  return requireApproval({ reason, expiresInMs });
});

const modeAndAllowRules = definePolicy<ToolContext>(
  "permissions",
  ({ context: { verdict, ruling, caller, expiresInMs } }) => {
    const mode = caller.bounds?.permissions;
    if (verdict === "deny") return deny(`mode:${mode}`, `This agent's permissions are ${mode}, which forbids this.`);
    if (verdict === "allow") return allowBy(`mode:${mode}`);
    if (ruling.allowed) return allowBy(ruling.allowed);
    if (verdict === "provider") return allowBy("provider");
    const reason = `No rule allows it, and the permissions of ${caller.path} are ${mode}.`;
    return requireApproval({ reason, expiresInMs });
  },
);

/** The handler has nothing to do: the call's completion is the permission, and the agent's program does the rest. */
const tool = (description: string, sideEffect: AgentMeta["sideEffect"], risk: AgentMeta["risk"]) =>
  agentProcedure(os.$context<ToolContext>())
    .meta({
      agent: { description, sideEffect, risk, expose: { workflow: true }, policies: [denyRules, modeAndAllowRules] },
    })
    .input(callSchema)
    .handler(() => undefined);

export const tools = {
  shell: tool("Let an agent run a command.", "destructive", "high"),
  read: tool("Let an agent read files.", "read", "low"),
  edit: tool("Let an agent change files.", "write", "medium"),
  fetch: tool("Let an agent use the network.", "external", "medium"),
  mcp: tool("Let an agent call a tool of an MCP server.", "external", "medium"),
  other: tool("Let an agent use one of its program's own tools.", "write", "medium"),
} satisfies Record<ToolCall["kind"], unknown>;
