import {
  type AgentRuntime,
  type ApprovalRecord,
  type CapabilityResult,
  type ErrorCode,
  toModelError,
} from "../../core/index.js";
import { RESUME_TOOL } from "./catalog.js";
import { type JsonValue, toJson } from "./json.js";
import type { ToolApprovalOptions } from "./options.js";
import type { ToolInput } from "./schema.js";

/** All that a model receives from a tool. It is always JSON-safe. */
export type ToolResult =
  | { status: "ok"; data: JsonValue }
  | { status: "approval-required"; approvalId: string; message: string; expiresAt: string; url?: string }
  | { status: "error"; error: { code: ErrorCode; message: string; retryable: boolean; details?: JsonValue } };

/** One chunk of a stream, for the application to show. The model gets them all in the result. */
export type ToolProgress = { status: "streaming"; index: number; chunk: JsonValue };

async function linkTo(runtime: AgentRuntime, approvals: ToolApprovalOptions, record: ApprovalRecord) {
  try {
    const url = await approvals.url?.(record);
    return url ? String(url) : undefined;
  } catch (cause) {
    runtime.report("approvals.url failed", cause);
    return undefined;
  }
}

async function waiting(
  runtime: AgentRuntime,
  approvals: ToolApprovalOptions,
  record: ApprovalRecord,
): Promise<ToolResult> {
  const url = await linkTo(runtime, approvals, record);
  const state =
    record.status === "approved"
      ? "This call has been approved, but has not run yet."
      : `This call has not run: it needs approval. Tell the user${url ? ", and give them the link" : ""}.`;
  const next = approvals.resumeTool
    ? `To run it once approved, call ${RESUME_TOOL} with this approvalId.`
    : "Do not repeat the call; the application runs it once approved.";
  const expiresAt = record.expiresAt.toISOString();
  return {
    status: "approval-required",
    approvalId: record.id,
    message: `${state} ${next}`,
    expiresAt,
    ...(url && { url }),
  };
}

/** A schema says only that it expected a date and got a string, which is all that a model can send. */
const DATE_FORM = " Write a date in ISO 8601: a day, or a time that ends in Z or an offset.";

/** Paths of issues start at the capability's input, which the model may know as the field `input`. */
function underInput(details: Record<string, unknown>) {
  if (!Array.isArray(details.issues)) return details;
  return { ...details, issues: details.issues.map((issue) => ({ ...issue, path: ["input", ...issue.path] })) };
}

export function unwritable(runtime: AgentRuntime, cause: unknown): ToolResult {
  runtime.report("A result could not be written as JSON", cause);
  const message = "The call ran, but its result cannot be shown.";
  return { status: "error", error: { code: "INTERNAL_ERROR", message, retryable: false } };
}

export async function toToolResult(
  runtime: AgentRuntime,
  result: CapabilityResult,
  approvals: ToolApprovalOptions | undefined,
  input: ToolInput,
): Promise<ToolResult> {
  try {
    if (result.status === "completed") return { status: "ok", data: await toJson(result.output) };
    if (result.status === "approval-required") return await waiting(runtime, approvals ?? {}, result.approval);
    // The result ends here, so without this nobody would learn what the model is not told.
    if (!result.error.exposeToModel) runtime.report(`The tool call ${result.executionId} failed`, result.error);
    const { details, ...error } = toModelError(result.error);
    if (!details) return { status: "error", error };
    const isInvalid = result.error.stage === "validation";
    if (isInvalid && input.takesDates && /\bdate\b/i.test(JSON.stringify(details))) error.message += DATE_FORM;
    const shown = isInvalid && input.isWrapped ? underInput(details) : details;
    return { status: "error", error: { ...error, details: await toJson(shown) } };
  } catch (cause) {
    return unwritable(runtime, cause);
  }
}
