import { type ApprovalDecision, type ApprovalFilter, type ApprovalRecord, optionRules as is } from "../core/index.js";
import { badRequest, notFound, Refused, readJson } from "./http.js";
import { previewOf, show } from "./shown.js";
import { personOf, SCAN_BUDGET, type Source, type Visit } from "./visit.js";
import type { ApprovalDetail, ApprovalInput, ApprovalSummary, Obstacle, Page } from "./wire.js";

function summaryOf(record: ApprovalRecord): ApprovalSummary {
  const { id, capabilityId, surface, risk, sideEffect, status, minApprovers } = record;
  return {
    ...{ id, capabilityId, surface, risk, sideEffect, status, minApprovers },
    actor: personOf(record.actor),
    preview: previewOf(record.input),
    requestedAt: record.requestedAt.getTime(),
    expiresAt: record.expiresAt.getTime(),
    decisions: record.decisions.map((decision) => ({
      ...decision,
      approver: personOf(decision.approver),
      decidedAt: decision.decidedAt.getTime(),
    })),
  };
}

/** Pending requests, oldest first so that rows keep their places; or the rest, newest first. */
export async function listApprovals(visit: Visit, query: URLSearchParams): Promise<Page<ApprovalSummary>> {
  const isHistory = query.get("view") === "history";
  const filter: ApprovalFilter = isHistory ? { order: "newest" } : { status: "pending" };
  const source: Source<"approval.view", ApprovalRecord> = {
    action: "approval.view",
    read: (after, limit) => visit.runtime.approvals.list({ ...filter, after, limit }),
    cursorOf: ({ id }) => id,
    wanted: ({ status }) => (status === "pending") !== isHistory,
  };
  // Nobody may miss a pending request because many of other people's stand before it.
  const budget = isHistory ? SCAN_BUDGET : Infinity;
  const { items, next } = await visit.page(source, { after: query.get("after") ?? undefined, budget });
  return { items: items.map(summaryOf), next };
}

/** A request that the viewer may not see looks like one that does not exist. */
export async function findApproval(visit: Visit, id: string): Promise<ApprovalRecord> {
  const record = await visit.runtime.approvals.get(id);
  if (record && (await visit.may("approval.view", record))) return record;
  throw notFound("There is no such request, or it is not yours to see.");
}

async function obstacleOf(visit: Visit, record: ApprovalRecord): Promise<Obstacle | undefined> {
  const { actor, runtime } = visit;
  if (record.status !== "pending") return undefined;
  if (runtime.inspect().approvals.rejectSelfApproval && record.actor.id === actor.id) return "own-request";
  if (record.decisions.some(({ approver }) => approver.id === actor.id)) return "already-voted";
  return (await visit.may("approval.decide", record)) ? undefined : "not-allowed";
}

export async function detailOf(visit: Visit, record: ApprovalRecord): Promise<ApprovalDetail> {
  const { reasons, types, executionId, correlationId } = record;
  const description = visit.runtime.registry.get(record.capabilityId)?.meta.description;
  const obstacle = await obstacleOf(visit, record);
  return { ...summaryOf(record), reasons, types, executionId, correlationId, description, obstacle };
}

export function inputOf({ runtime }: Visit, { input, capabilityId }: ApprovalRecord): ApprovalInput {
  if (input !== undefined) return { value: show(input) };
  const capability = runtime.registry.get(capabilityId);
  return { mayBeWithheld: !capability || capability.meta.redact?.approvalInput !== undefined };
}

// The runtime checks the values. Naming the keys keeps the body from naming an approver.
const bodyRule = is.shape({ status: is.anything, comment: is.anything }, ["status"]);

export async function decide(visit: Visit, record: ApprovalRecord): Promise<ApprovalDetail> {
  if (!(await visit.may("approval.decide", record))) {
    throw new Refused(403, "FORBIDDEN", "You may not decide this request.");
  }
  const body = await readJson(visit.request);
  const problems = bodyRule(body, "body");
  if (problems.length > 0) throw badRequest(problems.join("; "));
  const { status, comment } = body as ApprovalDecision;
  return detailOf(visit, await visit.runtime.approvals.decide(record.id, { status, comment, approver: visit.actor }));
}
