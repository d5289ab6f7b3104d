// Reads approval requests for a viewer, and makes them ready for the page.
import type { ApprovalFilter, ApprovalRecord } from "../../core/index.js";
import { notFound } from "../http.js";
import { matcherOf } from "../shared/search.js";
import type { RecordSource, Viewer } from "../viewer.js";
import { personOf } from "./base.js";
import { endingOf } from "./endings.js";
import { onlyPermits } from "./events.js";
import { previewOf, show, textsIn } from "./shown.js";

function searchedText({ id, capabilityId, actor, risk, reasons, correlationId, decisions, input }: ApprovalRecord) {
  const people = [actor, ...decisions.map(({ approver }) => approver)].flatMap(({ id, displayName, tenant }) => [
    id,
    displayName,
    tenant,
  ]);
  const comments = decisions.map(({ comment }) => comment);
  return [id, capabilityId, risk, correlationId, ...people, ...reasons, ...comments, ...textsIn(show(input))];
}

export function requestsOf(
  { runtime, actor }: Viewer,
  filter: ApprovalFilter,
  search?: string,
): RecordSource<"approval.view", ApprovalRecord> {
  const matches = matcherOf(search ?? "");
  return {
    action: "approval.view",
    read: (after, limit) => runtime.approvals.list({ ...filter, tenant: actor.tenant, after, limit }),
    cursorOf: ({ id }) => id,
    wanted: search ? (record) => matches(searchedText(record)) : undefined,
  };
}

/** A request that the viewer may not see looks like one that does not exist. */
export async function findRequest(viewer: Viewer, id: string): Promise<ApprovalRecord> {
  const record = await viewer.runtime.approvals.get(id);
  if (record && (await viewer.may("approval.view", record))) return record;
  throw notFound("There is no such request, or it is not yours to see.");
}

/** Why the viewer cannot decide a pending request. */
export async function obstacleOf(viewer: Viewer, record: ApprovalRecord) {
  const { actor, runtime } = viewer;
  if (record.status !== "pending") return undefined;
  if (record.decisions.some(({ approver }) => approver.id === actor.id)) return "already-voted";
  const isOwn = record.actor.id === actor.id;
  const isConfirming =
    record.needsConfirmation && isOwn && record.actor.kind === actor.kind && record.actor.tenant === actor.tenant;
  if (!isConfirming) {
    if (isOwn && (runtime.inspect().approvals.rejectSelfApproval || record.needsConfirmation)) return "own-request";
    if (record.minApprovers === 0) return "requester-only";
  }
  return (await viewer.may("approval.decide", record)) ? undefined : "not-allowed";
}

export async function summaryOf(viewer: Viewer, record: ApprovalRecord) {
  const { id, capabilityId, surface, risk, sideEffect, status, minApprovers, needsConfirmation } = record;
  const {
    preview = record.input,
    facts = {},
    link,
  } = (await viewer.askHost("wording.request failed", () => viewer.site.options.wording?.request?.(record))) ?? {};
  return {
    ...{ id, capabilityId, surface, risk, sideEffect, status, minApprovers, needsConfirmation },
    actor: personOf(record.actor),
    preview: previewOf(preview),
    facts: Object.entries(facts).flatMap(([name, text]) => (text ? [{ name, text }] : [])),
    link,
    requestedAt: record.requestedAt.getTime(),
    expiresAt: record.expiresAt.getTime(),
    endedAt: record.endedAt?.getTime(),
    decisions: record.decisions.map(({ status, by, comment, approver, decidedAt }) => ({
      status,
      by,
      comment,
      approver: personOf(approver),
      decidedAt: decidedAt.getTime(),
    })),
    /** The requester's own confirmation is not one of them. */
    approvals: record.decisions.filter(({ status, by }) => status === "approved" && !by).length,
    isConfirmed: record.decisions.some(({ status, by }) => status === "approved" && by),
    ending: await endingOf(viewer, record),
    onlyPermits: onlyPermits(viewer, capabilityId),
  };
}

export async function detailOf(viewer: Viewer, record: ApprovalRecord) {
  const { reasons, types, executionId, correlationId } = record;
  const description = viewer.runtime.registry.get(record.capabilityId)?.meta.description;
  const obstacle = await obstacleOf(viewer, record);
  // A workflow resumes its own requests.
  const runsByItself = viewer.runtime.inspect().approvals.runs && record.surface !== "workflow";
  return {
    ...(await summaryOf(viewer, record)),
    runsByItself,
    reasons,
    types,
    executionId,
    correlationId,
    description,
    obstacle,
  };
}
