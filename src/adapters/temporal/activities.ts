import type { Context, Info } from "@temporalio/activity";
import {
  type Actor,
  type AgentRuntime,
  type ApprovalRecord,
  CapabilityError,
  type CapabilityResult,
  type MaybePromise,
  type RouterContext,
} from "../../core/index.js";
import { optionRules as is, isRepeatable, isWrite, resultOfOutcome, untyped } from "../../core/internal.js";
import { followsDoubt, markHarmless, withUnknownOutcome } from "./attempts.js";
import { beating } from "./heartbeat.js";
import { failedEarly, failureOf, toReply, wasCutOff } from "./replies.js";
import { ApplicationFailure, currentActivity, failure, outcomeUnknown, waiting } from "./sdk.js";
import { type CapabilityActivities, decode } from "./wire.js";

export interface ActivitiesOptions<TContext = object> {
  /**
   * Says who a workflow acts for. It runs for every attempt, and again when an approved call resumes.
   * `caller` is what the workflow gave `proxyCapabilities`. No answer is `UNAUTHENTICATED`.
   */
  createContext(request: {
    caller: unknown;
    info: Info;
  }): MaybePromise<{ actor: Actor; context: TContext } | null | undefined>;
}

const optionsRule = is.shape({ createContext: is.callback }, ["createContext"]);

const isOwn = ({ surface, correlationId }: ApprovalRecord) =>
  surface === "workflow" && correlationId === currentActivity().info.workflowExecution?.workflowId;

/** The activities that `proxyCapabilities` calls. Spread them into a worker's `activities`. */
export function createActivities<TRouter>(
  typed: AgentRuntime<TRouter>,
  options: ActivitiesOptions<RouterContext<TRouter>>,
): CapabilityActivities {
  is.assertValid("createActivities options", options, optionsRule);
  const runtime = untyped(typed);

  async function identify(activity: Context, caller: string) {
    let identity: Awaited<ReturnType<ActivitiesOptions["createContext"]>>;
    try {
      identity = await options.createContext({ caller: decode(caller), info: activity.info });
    } catch (cause) {
      runtime.report("createContext failed", cause);
      markHarmless(activity);
      throw ApplicationFailure.retryable("The operation failed.", "INTERNAL_ERROR");
    }
    if (!identity) throw failure("UNAUTHENTICATED", "The caller is not authenticated.");
    return { actor: identity.actor, context: identity.context };
  }

  const metaOf = (capabilityId: string) => runtime.registry.get(capabilityId)?.meta;

  const onlyAsks = (capabilityId: string) =>
    metaOf(capabilityId)?.approval?.required === true && !runtime.inspect().approvals.hasHandler;

  function mayRunAgain(capabilityId: string): boolean {
    const meta = metaOf(capabilityId);
    // A worker that does not know the capability cannot vouch for what another did with it.
    return meta !== undefined && (onlyAsks(capabilityId) || isRepeatable(meta));
  }

  function writes(capabilityId: string): boolean {
    const meta = metaOf(capabilityId);
    return meta !== undefined && isWrite(meta);
  }

  function reply(capabilityId: string, result: CapabilityResult, mayRetry: (error: CapabilityError) => boolean) {
    try {
      return toReply(runtime, result, mayRetry);
    } catch (error) {
      // Of a call that was cut off, the runtime says so only if it must not be repeated.
      const mayHaveRun = !("error" in result) || result.error.stage === "output" || wasCutOff(result.error);
      throw mayHaveRun && writes(capabilityId) ? withUnknownOutcome(error) : error;
    }
  }

  /** A workflow sees no request but its own. */
  async function ownApproval(id: string) {
    const record = await runtime.approvals.get(id).catch((error) => {
      throw error instanceof CapabilityError ? failureOf(error, true) : error;
    });
    if (record && isOwn(record)) return record;
    throw failure("APPROVAL_NOT_FOUND", "No such approval exists. Do all workers share one approval store?");
  }

  return {
    orpcAgentInvoke: ({ capabilityId, input, caller, idempotencyKey, timeoutMs }) =>
      beating(async (activity) => {
        const { info } = activity;
        if (followsDoubt(info) && !mayRunAgain(capabilityId)) throw outcomeUnknown();
        try {
          const result = await runtime.invoke(capabilityId, decode(input), {
            ...(await identify(activity, caller)),
            surface: "workflow",
            signal: activity.cancellationSignal,
            correlationId: info.workflowExecution?.workflowId,
            idempotencyKey: idempotencyKey ?? `${info.workflowExecution?.runId}/${info.activityId}`,
            timeoutMs,
          });
          return reply(capabilityId, result, (error) => {
            const isRetried = failedEarly(error) || mayRunAgain(capabilityId);
            if (isRetried && !wasCutOff(error)) markHarmless(activity);
            return isRetried;
          });
        } catch (error) {
          const mayHaveWritten = followsDoubt(info) && writes(capabilityId) && !onlyAsks(capabilityId);
          throw mayHaveWritten ? withUnknownOutcome(error) : error;
        }
      }),

    async orpcAgentAwaitDecision(approvalId) {
      if ((await ownApproval(approvalId)).status === "pending")
        throw waiting("APPROVAL_PENDING", "Waiting for approval.");
    },

    // The store lets an approval be used once, so this may be tried any number of times.
    orpcAgentResume: ({ approvalId, caller, timeoutMs }) =>
      beating(async (activity) => {
        const { capabilityId, status, outcome } = await ownApproval(approvalId).catch((error) => {
          // Only the store can tell whether an earlier attempt began the call.
          throw activity.info.attempt > 1 ? withUnknownOutcome(error) : error;
        });
        if (status === "consumed" && activity.info.attempt > 1) {
          // The worker may have been lost after the call had ended, and then its outcome is on record.
          if (!outcome) throw outcomeUnknown();
          return reply(capabilityId, resultOfOutcome(outcome), () => false);
        }
        const { actor, context } = await identify(activity, caller);
        const result = await runtime.resume(approvalId, {
          context,
          actor,
          expectedSurface: "workflow",
          signal: activity.cancellationSignal,
          timeoutMs,
        });
        const wasUsed = result.status === "failed" && result.error.code === "APPROVAL_CONSUMED";
        if (wasUsed && activity.info.attempt > 1) throw outcomeUnknown();
        return reply(capabilityId, result, failedEarly);
      }),

    async orpcAgentWithdraw(approvalId) {
      const { status, actor } = await ownApproval(approvalId);
      if (status === "pending" || status === "approved") await runtime.approvals.cancel(approvalId, { by: actor });
    },
  };
}
