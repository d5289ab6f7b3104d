// What became of a request after its approval.
import type { ApprovalOutcome, ApprovalRecord } from "../../core/index.js";
import { causeOfDenial, causeOfFailure, whyUnusable } from "../shared/causes.js";
import type { Viewer } from "../viewer.js";
import { onlyPermits, readEvents } from "./events.js";

export interface CallEnding {
  /** `refused` and `stopped`: a policy or a limit, or else a fault, kept it from running. */
  kind: "started" | "completed" | "allowed" | "failed" | "unknown" | "refused" | "stopped";
  cause?: string;
}

/** How many of a request's latest resumes are read. */
const MAX_RESUMES = 10;
const MAX_CAUSE_LENGTH = 300;

/** A resume that is refused leaves the request as it was, so only the trail has it. */
async function lastRefusal(viewer: Viewer, approvalId: string): Promise<CallEnding | undefined> {
  if (!viewer.site.options.store) return undefined;
  const resumes = await readEvents(viewer, { approvalId, type: "capability.requested", limit: MAX_RESUMES });
  for (const { executionId, capabilityId } of resumes) {
    // A resume by someone else found no request, and so names no capability.
    if (capabilityId === undefined) continue;
    const [last] = await readEvents(viewer, { executionId, limit: 1 });
    if (!last || whyUnusable(last)) continue;
    if (last.type === "capability.denied") return { kind: "refused", cause: causeOfDenial(last.data) };
    if (last.type !== "capability.failed" && last.type !== "capability.cancelled") return undefined;
    return { kind: "stopped", cause: causeOfFailure(last.data) };
  }
}

function failureOf({ error, ran }: Extract<ApprovalOutcome, { status: "failed" }>): CallEnding {
  const code = typeof error.details?.code === "string" ? error.details.code : error.code;
  const cause = `${code}. ${error.publicMessage}`.slice(0, MAX_CAUSE_LENGTH).toWellFormed();
  return { kind: ran ? "failed" : "stopped", cause };
}

/** Part of the request, so whoever may see that is told. Nothing, if nobody has tried to run it. */
export async function endingOf(viewer: Viewer, record: ApprovalRecord): Promise<CallEnding | undefined> {
  const { id, capabilityId, status, outcome, decisions } = record;
  if (outcome?.status === "completed") return { kind: onlyPermits(viewer, capabilityId) ? "allowed" : "completed" };
  if (outcome?.status === "unknown") return { kind: "unknown" };
  if (outcome) return (!outcome.ran && (await lastRefusal(viewer, id))) || failureOf(outcome);
  if (status === "consumed") return { kind: "started" };
  return status === "pending" || status === "rejected" || decisions.length === 0 ? undefined : lastRefusal(viewer, id);
}
