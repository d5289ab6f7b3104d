import { z } from "zod";
import { type ApprovalDecision, type ApprovalRecord, CapabilityError } from "../../../core/index.js";
import { type Context, procedure, READS } from "../../api/base.js";
import { invalidRequest, OrcrError, stateConflict } from "../../contract/errors.js";
import { actorOf } from "../agents/caller.js";
import { seesApproval } from "../pools/caller.js";
import { approval, viewOfApproval } from "./view.js";

const LISTED_INPUT_BYTES = 4096;
const RECENT = 1000;
const DECIDES = { sideEffect: "write", risk: "high" } as const;
const OUTCOMES: Record<string, string> = {
  consumed: "been approved",
  approved: "been approved",
  rejected: "been denied",
  expired: "expired",
};

const id = z.string().min(4).max(64).describe("An approval's id, or four or more of its first characters");
const one = z.object({ approval });

async function find(context: Context, text: string): Promise<ApprovalRecord> {
  const { runtime, inbox } = context.server;
  await inbox.caughtUp();
  const exact = await runtime.approvals.get(text);
  if (exact && seesApproval(context, exact)) return exact;
  for (const filter of [{ status: "pending" }, { order: "newest", limit: RECENT }] as const) {
    const [found, other] = (await runtime.approvals.list(filter)).filter(
      (record) => record.id.startsWith(text) && seesApproval(context, record),
    );
    if (other) throw invalidRequest(`"${text}" is the start of several ids. Give more of it.`);
    if (found) return found;
  }
  throw new OrcrError("not_found", `There is no approval "${text}". See: orcr approval ls`);
}

async function decide(context: Context, text: string, vote: Omit<ApprovalDecision, "approver">) {
  const { server, caller } = context;
  const { id } = await find(context, text);
  try {
    await server.runtime.approvals.decide(id, { ...vote, approver: actorOf(caller) });
  } catch (error) {
    if (!(error instanceof CapabilityError && error.code.startsWith("APPROVAL_"))) throw error;
    const { status } = await find(context, id);
    throw stateConflict("approval_closed", `Approval ${id} has already ${OUTCOMES[status] ?? "been withdrawn"}.`, {
      status,
    });
  }
  await server.inbox.settle(id);
  return { approval: viewOfApproval(await find(context, id)) };
}

export const ls = procedure("List the approvals that wait for the owner, oldest first.", READS)
  .input(z.strictObject({}))
  .output(z.object({ approvals: z.array(approval) }))
  .handler(async ({ context }) => {
    const { server } = context;
    await server.inbox.caughtUp();
    const views = (await server.runtime.approvals.list({ status: "pending" }))
      .filter((record) => seesApproval(context, record))
      .map(viewOfApproval);
    const isLarge = (input: unknown) => (JSON.stringify(input)?.length ?? 0) > LISTED_INPUT_BYTES;
    return { approvals: views.map((view) => (isLarge(view.input) ? { ...view, input: undefined } : view)) };
  });

export const show = procedure("Show one approval, with the exact call.", READS)
  .input(z.strictObject({ id }))
  .output(one)
  .handler(async ({ input, context }) => ({ approval: viewOfApproval(await find(context, input.id)) }));

export const approve = procedure("Let the call go ahead, once.", DECIDES)
  .input(z.strictObject({ id }))
  .output(one)
  .handler(({ input, context }) => decide(context, input.id, { status: "approved" }));

export const deny = procedure("Refuse the call. The agent is told the reason.", DECIDES)
  .input(z.strictObject({ id, reason: z.string().max(10_000).optional() }))
  .output(one)
  .handler(({ input, context }) => decide(context, input.id, { status: "rejected", comment: input.reason }));
