// What activities use of Temporal's SDK.
import type * as Activity from "@temporalio/activity";
import type * as Common from "@temporalio/common";
import { loadPeers } from "./peers.js";
import { failuresWith } from "./wire.js";

const [activity, common] = loadPeers<[typeof Activity, typeof Common]>("orpc-agent/temporal", ["activity", "common"]);

export const ApplicationFailure: typeof Common.ApplicationFailure = common.ApplicationFailure;
export const CancelledFailure: typeof Common.CancelledFailure = common.CancelledFailure;
export const { failure, outcomeUnknown } = failuresWith(ApplicationFailure);
export const currentActivity = () => activity.Context.current();

/** Has Temporal try the activity again later, without logging a fault. */
export const waiting = (type: string, message: string): Error =>
  ApplicationFailure.create({ type, message, category: common.ApplicationFailureCategory.BENIGN });
