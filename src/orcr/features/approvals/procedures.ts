import type { AgentRuntime, ApprovalDecision, ApprovalRecord } from "../../../core/index.js";
import { CapabilityError } from "../../../core/index.js";
import type { Caller } from "../../contract/caller.js";
import { descendsFrom } from "../../contract/caller.js";
import { invalidRequest, OrcrError, stateConflict } from "../../contract/errors.js";
import { implement } from "../../contract/procedures.js";
import type { RuleScope, SavedRule } from "../../contract/schemas/approval.js";
import { actorOf } from "../agents/caller.js";
import type { Roster } from "../agents/roster.js";
import type { Inbox } from "./inbox.js";
import type { RuleRepository } from "./rule-repository.js";
import { callOf, isToolCall } from "./tools.js";
import { viewOfApproval } from "./view.js";

const LISTED_INPUT_BYTES = 4096;
const RECENT = 1000;
const OUTCOMES: Record<string, string> = {
  consumed: "been approved",
  approved: "been approved",
  rejected: "been denied",
  expired: "expired",
};

/** A pool sees, and so decides, only the tool calls of its own agents and their descendants. */
function seesApproval(roster: Roster, caller: Caller, { actor, capabilityId }: ApprovalRecord): boolean {
  if (caller.kind !== "pool") return true;
  // A loop would outlive the agent, and no mode or rule of this machine's would hold its command.
  if (!isToolCall(capabilityId)) return false;
  const asker = roster.find(actor.id);
  return asker !== undefined && descendsFrom(asker, caller);
}

export function approvalProcedures({
  runtime,
  inbox,
  roster,
  rules,
}: {
  runtime: AgentRuntime;
  inbox: Inbox;
  roster: Roster;
  rules: RuleRepository;
}) {
  async function find(caller: Caller, text: string): Promise<ApprovalRecord> {
    await inbox.caughtUp();
    const exact = await runtime.approvals.get(text);
    if (exact && seesApproval(roster, caller, exact)) return exact;
    for (const filter of [{ status: "pending" }, { order: "newest", limit: RECENT }] as const) {
      const [found, other] = (await runtime.approvals.list(filter)).filter(
        (record) => record.id.startsWith(text) && seesApproval(roster, caller, record),
      );
      if (other) throw invalidRequest(`"${text}" is the start of several ids. Give more of it.`);
      if (found) return found;
    }
    throw new OrcrError("not_found", `There is no approval "${text}". See: orcr approval ls`);
  }

  async function decide(caller: Caller, text: string, vote: Omit<ApprovalDecision, "approver">) {
    const approval = await find(caller, text);
    const { id } = approval;
    if (inbox.isAnswered(approval)) {
      const message = `Approval ${id} has already been answered, in the agent's pane or by a hook.`;
      throw stateConflict("approval_closed", message, { status: approval.status });
    }
    try {
      await runtime.approvals.decide(id, { ...vote, approver: actorOf(caller) });
    } catch (error) {
      if (!(error instanceof CapabilityError && error.code.startsWith("APPROVAL_"))) throw error;
      const { status } = await find(caller, id);
      throw stateConflict("approval_closed", `Approval ${id} has already ${OUTCOMES[status] ?? "been withdrawn"}.`, {
        status,
      });
    }
    await inbox.settle(id);
    return { approval: viewOfApproval(await find(caller, id)) };
  }

  function saveRules(caller: Caller, approval: ApprovalRecord, scope: RuleScope): SavedRule[] {
    if (caller.kind !== "owner") {
      const message = "Only the owner of the agent's own machine may save a rule there. Approve it without --always.";
      throw new OrcrError("forbidden", message, { reason: "owner_only" });
    }
    if (!isToolCall(approval.capabilityId)) {
      throw stateConflict("no_rule", "Rules cover only agents' tool calls. Approve it without --always.");
    }
    return approval.status === "pending" ? rules.saveFor(roster.get(approval.actor.id), callOf(approval), scope) : [];
  }

  return implement({
    "approval.ls": async ({ context: { caller } }) => {
      await inbox.caughtUp();
      const views = (await runtime.approvals.list({ status: "pending" }))
        .filter((record) => seesApproval(roster, caller, record) && !inbox.isAnswered(record))
        .map(viewOfApproval);
      const isLarge = (input: unknown) => (JSON.stringify(input)?.length ?? 0) > LISTED_INPUT_BYTES;
      return { approvals: views.map((view) => (isLarge(view.input) ? { ...view, input: undefined } : view)) };
    },

    "approval.show": async ({ input, context: { caller } }) => ({
      approval: viewOfApproval(await find(caller, input.id)),
    }),

    "approval.approve": async ({ input: { id, always }, context: { caller } }) => {
      // Rules first: the agent goes on at once, and its next call may be the same.
      const saved = always ? saveRules(caller, await find(caller, id), always) : [];
      try {
        return { ...(await decide(caller, id, { status: "approved" })), rules: saved };
      } catch (error) {
        rules.remove(saved);
        throw error;
      }
    },

    "approval.deny": ({ input, context: { caller } }) =>
      decide(caller, input.id, { status: "rejected", comment: input.reason }),
  });
}
