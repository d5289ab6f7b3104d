import { z } from "zod";
import { APPROVAL_STATUSES } from "../../../core/index.js";
import { COMMAND_PLACES } from "../tool-call.js";

export const AUDIT_OUTCOMES = ["allowed", "refused", "asked", "approved", "denied", "withdrawn", "failed"] as const;

export const approval = z.object({
  id: z.string(),
  /** `consumed` is approved and acted on. */
  status: z.enum(APPROVAL_STATUSES),
  /** The agent or loop run that asks. */
  uuid: z.string(),
  path: z.string(),
  /** `shell`, `read`, `edit`, `fetch`, `network`, `mcp`, `other`, or a method of the server such as `loop.create`. */
  kind: z.string(),
  tool: z.string(),
  /** One line, which ends in an ellipsis if it was cut. */
  summary: z.string(),
  /** The exact call. A list leaves out a large one. */
  input: z.unknown().optional(),
  /** The folder in which the call would be made. */
  cwd: z.string().nullable(),
  /** The files that it would really touch, if a link makes those differ from the ones that it names. */
  targets: z.array(z.string()),
  /** Why it is asked. */
  reasons: z.array(z.string()),
  requested_at: z.string(),
  expires_at: z.string(),
  decided_by: z.string().nullable(),
  comment: z.string().nullable(),
});

export type Approval = z.output<typeof approval>;

export const RULE_SCOPES = ["agent", "project"] as const;
export type RuleScope = (typeof RULE_SCOPES)[number];

export const savedRule = z.object({
  id: z.string(),
  scope: z.enum(RULE_SCOPES),
  /** The agent that it is for, with `path`. */
  uuid: z.string().nullable(),
  path: z.string().nullable(),
  /** The folder that it is for. Its worktrees share it. */
  project: z.string().nullable(),
  /** As it would stand under `permissions.allow`. */
  rule: z.object({
    tool: z.string(),
    command: z.string().optional(),
    exact: z.boolean().optional(),
    path: z.string().optional(),
    host: z.string().optional(),
  }),
  created_at: z.string(),
});

export type SavedRule = z.output<typeof savedRule>;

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
  /** A command that ran, a call that was refused or asked about, or the names that a method was given, on one line. */
  summary: z.string().nullable(),
  /** A command that was let run, up to its first 10,000 characters. It is kept until `prune`. */
  command: z.string().nullable(),
  where: z.enum(COMMAND_PLACES).nullable(),
  /** The pool's worker whose trail holds it, if that is another machine. */
  worker: z.string().optional(),
});

export type AuditEntry = z.output<typeof auditEntry>;
