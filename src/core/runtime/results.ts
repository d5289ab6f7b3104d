import type { ApprovalRecord } from "../approvals/record.js";
import { CapabilityError } from "../errors.js";

export type CapabilityResult<TOutput = unknown> =
  | { status: "completed"; executionId: string; output: TOutput }
  | { status: "approval-required"; executionId: string; approval: ApprovalRecord }
  | { status: "failed"; executionId: string; error: CapabilityError }
  | { status: "cancelled"; executionId: string; error: CapabilityError };

/** Any number of chunks, and then one result. */
export type StreamEvent<TChunk = unknown> =
  { status: "chunk"; executionId: string; chunk: TChunk } | CapabilityResult<{ chunks: number }>;

/** The output of a completed call. Anything else is thrown, a request for approval as `APPROVAL_REQUIRED`. */
export function unwrap<TOutput>(result: CapabilityResult<TOutput>): TOutput {
  if (result.status === "completed") return result.output;
  if (result.status !== "approval-required") throw result.error;
  throw new CapabilityError({
    code: "APPROVAL_REQUIRED",
    stage: "approval",
    details: { approvalId: result.approval.id },
  });
}
