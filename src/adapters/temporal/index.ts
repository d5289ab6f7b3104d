import type { Client } from "@temporalio/client";
import type { ApprovalRecord } from "../../core/index.js";
import { decisionSignal } from "./wire.js";

export { type ActivitiesOptions, createActivities } from "./activities.js";
export type { CapabilityActivities } from "./wire.js";

/**
 * For `approvals.onDecision`: wakes the workflow that waits on the request.
 * The signal carries no decision. The workflow reads that from the store, as it would later by itself.
 */
export const wakeWorkflow =
  (client: Pick<Client, "workflow">) =>
  async ({ id, surface, correlationId }: ApprovalRecord): Promise<void> => {
    if (surface !== "workflow" || correlationId === undefined) return;
    await client.workflow.getHandle(correlationId).signal(decisionSignal(id));
  };
