// `approvals.run`: resumes an approved request with nobody asking.
import { readActor } from "../actor.js";
import { updateApproval } from "../approvals/changes.js";
import type { StoredApproval } from "../approvals/coordinator.js";
import { holdUntil } from "../approvals/hold.js";
import { failedWith } from "../approvals/outcome.js";
import { toRecord } from "../approvals/stored.js";
import { tell } from "../approvals/tell.js";
import { approvalTransitions, progressed, unchanged } from "../approvals/transitions.js";
import { progressAtEnd } from "../approvals/use.js";
import { isRecord } from "../config/rules.js";
import type { CapabilityError, ErrorCode } from "../errors.js";
import type { ResumeOptions } from "./call-options.js";
import type { Kernel } from "./kernel.js";
import { resume } from "./resume.js";
import { bounded } from "./waiting.js";

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 60_000;

/** Refusals that waiting will not change. */
const VERDICTS: readonly ErrorCode[] = [
  "POLICY_DENIED",
  "CAPABILITY_NOT_FOUND",
  "APPROVAL_INPUT_MISMATCH",
  "APPROVAL_SELF_APPROVAL",
  "RATE_LIMITED",
];

const isVerdict = ({ code, stage, retryable }: CapabilityError) =>
  VERDICTS.includes(code) && stage !== "execution" && !retryable;

async function callerOf(kernel: Kernel, approval: StoredApproval): Promise<ResumeOptions> {
  const ms = kernel.defaults.timeoutMs;
  const onTimeout = () => new Error(`No answer within ${ms} ms`);
  const given: unknown = await bounded(kernel.approvals.run?.context(toRecord(kernel, approval)), { ms, onTimeout });
  if (!isRecord(given)) throw new TypeError("It must return the context, or { context, actor }");
  const { context, actor, ...rest } = given;
  const isPair = isRecord(context) && Object.keys(rest).length === 0;
  const present = readActor(actor);
  // A look-up that found nobody must not let the call run as who they used to be.
  const isNobody = isPair ? !present : actor === undefined || actor === null;
  if ("actor" in given && isNobody) throw new TypeError("The actor that it returned is not a valid one");
  if (isPair) return { context, actor: present };
  // A context may have an `actor` of the application's own, such as a service.
  return { context: given, actor: present?.id === approval.actor.id ? present : undefined };
}

/** Leaves the approval usable, and tries again later. Gives whether there was still anything to try. */
async function postpone(kernel: Kernel, id: string, atLeastMs = 0): Promise<boolean> {
  const now = kernel.now().getTime();
  const change = await updateApproval(kernel, id, (stored) => {
    if (stored.status !== "approved") return unchanged(stored);
    const { failedStarts = 0 } = stored.progress ?? {};
    const pauseMs = Math.max(atLeastMs, Math.min(FIRST_PAUSE_MS * 2 ** failedStarts, LONGEST_PAUSE_MS));
    return progressed(holdUntil(stored, now + pauseMs).approval, { failedStarts: failedStarts + 1 });
  });
  return change?.changed === true;
}

/** Ends the request with its refusal, so that whoever waits for it hears. */
async function endRefused(kernel: Kernel, id: string, executionId: string, error: CapabilityError): Promise<void> {
  const now = kernel.now().getTime();
  const progress = { use: { executionId, automatic: true }, ...progressAtEnd(kernel, failedWith(error, false, now)) };
  const change = await updateApproval(kernel, id, (stored) => approvalTransitions.consume(stored, now, progress));
  if (change?.changed && !progress.isTold) await tell(kernel, change.approval);
}

/** The request must be held by this process. */
export async function runApproved(kernel: Kernel, approval: StoredApproval): Promise<void> {
  const { id } = approval;
  let caller: ResumeOptions;
  try {
    caller = await callerOf(kernel, approval);
  } catch (cause) {
    kernel.background.report("approvals.run.context failed", cause);
    return void (await postpone(kernel, id));
  }
  const result = await resume(kernel, id, caller, true);
  if (!("error" in result)) return;
  const { error, executionId } = result;
  if (isVerdict(error)) return endRefused(kernel, id, executionId, error);
  const { retryAfterMs } = error.details ?? {};
  const isPostponed = await postpone(kernel, id, typeof retryAfterMs === "number" ? retryAfterMs : 0);
  // No caller has the result, and the outcome keeps no cause.
  if (isPostponed)
    kernel.background.report(`The approved request ${id} could not start, and will be tried again`, error);
  else if (!error.exposeToModel) kernel.background.report(`The approved request ${id} failed`, error);
}
