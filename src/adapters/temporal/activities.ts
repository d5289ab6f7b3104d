import type { Context, Info } from "@temporalio/activity";
import {
  type Actor,
  type AgentRuntime,
  CapabilityError,
  optionRules as is,
  isRepeatable,
  type MaybePromise,
  type RouterContext,
  untyped,
} from "../../core/index.js";
import { beating } from "./heartbeat.js";
import { failedEarly, failureOf, toReply } from "./replies.js";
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

/** Tells the next attempt that this one ran nothing. If the word is lost, that attempt assumes the worst. */
const markHarmless = (activity: Context) => activity.heartbeat({ harmless: activity.info.attempt });
const followsHarmless = ({ attempt, heartbeatDetails }: Info) => heartbeatDetails?.harmless === attempt - 1;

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

  function mayRunAgain(capabilityId: string): boolean {
    const meta = runtime.registry.get(capabilityId)?.meta;
    // A worker that does not know the capability cannot vouch for what another did with it.
    if (!meta) return false;
    const onlyAsks = meta.approval?.required === true && !runtime.inspect().approvals.hasHandler;
    return onlyAsks || isRepeatable(meta);
  }

  /** A workflow sees no request but its own. */
  async function ownApproval(id: string) {
    const record = await runtime.approvals.get(id).catch((error) => {
      throw error instanceof CapabilityError ? failureOf(error, true) : error;
    });
    if (
      record?.surface === "workflow" &&
      record.correlationId === currentActivity().info.workflowExecution?.workflowId
    ) {
      return record;
    }
    throw failure("APPROVAL_NOT_FOUND", "No such approval exists. Do all workers share one approval store?");
  }

  return {
    orpcAgentInvoke: ({ capabilityId, input, caller, idempotencyKey, timeoutMs }) =>
      beating(async (activity) => {
        const { info } = activity;
        if (info.attempt > 1 && !mayRunAgain(capabilityId) && !followsHarmless(info)) throw outcomeUnknown();
        const result = await runtime.invoke(capabilityId, decode(input), {
          ...(await identify(activity, caller)),
          surface: "workflow",
          signal: activity.cancellationSignal,
          correlationId: info.workflowExecution?.workflowId,
          idempotencyKey: idempotencyKey ?? `${info.workflowExecution?.runId}/${info.activityId}`,
          timeoutMs,
        });
        return toReply(runtime, result, (error) => {
          if (failedEarly(error)) markHarmless(activity);
          return failedEarly(error) || mayRunAgain(capabilityId);
        });
      }),

    async orpcAgentAwaitDecision(approvalId) {
      if ((await ownApproval(approvalId)).status === "pending")
        throw waiting("APPROVAL_PENDING", "Waiting for approval.");
    },

    // The store lets an approval be used once, so this may be tried any number of times.
    orpcAgentResume: ({ approvalId, caller, timeoutMs }) =>
      beating(async (activity) => {
        await ownApproval(approvalId);
        const { actor, context } = await identify(activity, caller);
        const result = await runtime.resume(approvalId, {
          context,
          expectedActor: actor,
          expectedSurface: "workflow",
          signal: activity.cancellationSignal,
          timeoutMs,
        });
        const wasUsed = result.status === "failed" && result.error.code === "APPROVAL_CONSUMED";
        if (wasUsed && activity.info.attempt > 1) throw outcomeUnknown();
        return toReply(runtime, result, failedEarly);
      }),

    async orpcAgentWithdraw(approvalId) {
      const { status, actor } = await ownApproval(approvalId);
      if (status === "pending" || status === "approved") await runtime.approvals.cancel(approvalId, { by: actor });
    },
  };
}
