import { z } from "zod";
import { APPROVAL_STATUSES } from "../../../core/index.js";

export const AUDIT_OUTCOMES = ["allowed", "refused", "asked", "approved", "denied", "withdrawn", "failed"] as const;

export const approval = z.object({
  id: z.string(),
  /** `consumed` is approved and acted on. */
  status: z.enum(APPROVAL_STATUSES),
  /** The agent or loop run that asks. */
  uuid: z.string(),
  path: z.string(),
  /** `shell`, `read`, `edit`, `fetch`, `mcp`, `other`, or a method of the server such as `loop.create`. */
  kind: z.string(),
  tool: z.string(),
  /** One line, which ends in an ellipsis if it was cut. */
  summary: z.string(),
  /** The exact call. A list leaves out a large one. */
  input: z.unknown().optional(),
  reasons: z.array(z.string()),
  requested_at: z.string(),
  expires_at: z.string(),
  decided_by: z.string().nullable(),
  comment: z.string().nullable(),
});

export type Approval = z.output<typeof approval>;

export const auditEntry = z.object({
  at: z.string(),
  /** `owner`, or the path of an agent or loop run. */
  caller: z.string(),
  caller_id: z.string(),
  /** A method of the server, or an agent's tool call such as `tool.shell`. */
  action: z.string(),
  via: z.string(),
  outcome: z.enum(AUDIT_OUTCOMES),
  /** A person (`owner`, `console`, `pane`), a rule such as `permissions.deny[0]`, a mode, or a policy with its reason. */
  by: z.string().nullable(),
  approval_id: z.string().nullable(),
  /** An approval's call, or the names that a method was given. The trail holds no other input. */
  summary: z.string().nullable(),
});

export type AuditEntry = z.output<typeof auditEntry>;
