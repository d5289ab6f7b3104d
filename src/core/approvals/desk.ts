import type { Actor, ActorRef } from "../actor.js";
import * as is from "../config/rules.js";
import type { Kernel } from "../runtime/kernel.js";
import { useStore } from "../runtime/waiting.js";
import { mustRead, readApproval, statusError, withdraw } from "./changes.js";
import {
  APPROVAL_STATUSES,
  type ApprovalCountFilter,
  type ApprovalDecision,
  type ApprovalFilter,
  type ApprovalRecord,
} from "./record.js";
import { toRecord } from "./stored.js";
import { mayVote, otherTenant, reaches, vote } from "./vote.js";
import { waitWhile } from "./wait.js";

/** `runtime.approvals`: for the application's own, authenticated surfaces. Failures are thrown as `CapabilityError`. */
export interface ApprovalDesk {
  get(id: string): Promise<ApprovalRecord | undefined>;
  list(filter?: ApprovalFilter): Promise<ApprovalRecord[]>;
  count(filter?: ApprovalCountFilter): Promise<number>;
  /** Casts one vote, which from the requester is a confirmation. `runtime.resume` or `approvals.run` runs the call. */
  decide(id: string, decision: ApprovalDecision): Promise<ApprovalRecord>;
  /** Whether `decide` would take a vote from this approver now. It casts none. */
  mayDecide(id: string, approver: Actor): Promise<boolean>;
  /** Withdraws a request that is pending, or approved and not yet used. `by` goes into the audit trail. */
  cancel(id: string, options?: { by?: ActorRef }): Promise<ApprovalRecord>;
  /** Resolves once the request is no longer pending. */
  wait(id: string, options?: { signal?: AbortSignal }): Promise<ApprovalRecord>;
}

const conditions = {
  status: is.oneOf(APPROVAL_STATUSES),
  capabilityId: is.string,
  actorId: is.string,
  tenant: is.string,
  correlationId: is.string,
  toolCallId: is.string,
};
const countRule = is.shape(conditions);
const filterRule = is.shape({
  ...conditions,
  order: is.oneOf(["oldest", "newest", "ended"]),
  after: is.string,
  limit: is.integer(1),
});

export function createApprovalDesk(kernel: Kernel): ApprovalDesk {
  const { approvals, defaults, now } = kernel;
  return {
    async get(id) {
      const approval = await readApproval(kernel, id);
      return approval && toRecord(kernel, approval);
    },
    async list(filter = {}) {
      is.assertValid("approval filter", filter, filterRule);
      const found = await useStore("approval", defaults, () => approvals.coordinator.list(filter, now().getTime()));
      for (const approval of found) kernel.agenda.notice(approval);
      return found.map((approval) => toRecord(kernel, approval));
    },
    async count(filter = {}) {
      is.assertValid("approval filter", filter, countRule);
      return useStore("approval", defaults, () => approvals.coordinator.count(filter, now().getTime()));
    },
    decide: async (id, decision) => toRecord(kernel, await vote(kernel, await mustRead(kernel, id), decision, "desk")),
    async mayDecide(id, approver) {
      const approval = await readApproval(kernel, id);
      return approval !== undefined && mayVote(kernel, approval, approver);
    },
    async cancel(id, { by } = {}) {
      if (by?.tenant !== undefined && !reaches(by, await mustRead(kernel, id))) throw otherTenant();
      const change = typeof id === "string" ? await withdraw(kernel, id, by) : undefined;
      if (change?.approval.status !== "cancelled") throw statusError(change?.approval);
      return toRecord(kernel, change.approval);
    },
    wait: async (id, { signal } = {}) =>
      toRecord(kernel, await waitWhile(kernel, id, ({ status }) => status === "pending", signal)),
  };
}
