// The inbox's procedures.
import { z } from "zod";
import type { AuditQuery } from "../../stores/types.js";
import { refusal } from "../http.js";
import { SCAN_BUDGET } from "../viewer.js";
import { procedure } from "./base.js";
import { eventsOf, toTrailEvents } from "./events.js";
import { detailOf, findRequest, obstacleOf, requestsOf, summaryOf } from "./requests.js";
import { type Shown, show } from "./shown.js";

/** Of the executions that touched one request, how many its activity tells of. */
const MAX_TOLD_EXECUTIONS = 20;
const PENDING = { status: "pending" } as const;

const search = z.string().max(1000).optional();
const one = z.strictObject({ id: z.string() });

/** Pending requests, oldest first so that rows keep their places; or the rest, the latest to end first. */
export const list = procedure
  .input(z.strictObject({ history: z.boolean().optional(), search, after: z.string().optional() }))
  .handler(async ({ input: { history, search, after }, context: { viewer } }) => {
    const source = requestsOf(viewer, history ? { order: "ended" } : PENDING, search);
    // Nobody may miss a pending request because many of other people's stand before it.
    const { items, next } = await viewer.page(source, { after, budget: history ? SCAN_BUDGET : Infinity });
    return { items: await Promise.all(items.map((record) => summaryOf(viewer, record))), next };
  });

/** How many pending requests the viewer may see. */
export const count = procedure.input(z.strictObject({ search })).handler(async ({ input, context: { viewer } }) => {
  let total = 0;
  for await (const { items } of viewer.scan(requestsOf(viewer, PENDING, input.search), { budget: Infinity })) {
    total += items.length;
  }
  return total;
});

/** The first request after this one that the viewer can decide, going round to the oldest. */
export const next = procedure.input(one.extend({ search })).handler(async ({ input, context: { viewer } }) => {
  const { id } = await findRequest(viewer, input.id);
  for (const after of [id, undefined]) {
    for await (const { items } of viewer.scan(requestsOf(viewer, PENDING, input.search), { after, budget: Infinity })) {
      for (const record of items) {
        if (record.id === id || (await obstacleOf(viewer, record))) continue;
        if (await viewer.runtime.approvals.mayDecide(record.id, viewer.actor)) return record.id;
      }
    }
  }
  return null;
});

export const get = procedure
  .input(one)
  .handler(async ({ input, context: { viewer } }) => detailOf(viewer, await findRequest(viewer, input.id)));

/** Apart from the rest, since it may be megabytes. Without a `value` there is no input, unless `mayBeWithheld`. */
export const input = procedure
  .input(one)
  .handler(async ({ input: { id }, context: { viewer } }): Promise<{ value?: Shown; mayBeWithheld?: boolean }> => {
    const { input, capabilityId } = await findRequest(viewer, id);
    if (input !== undefined) return { value: show(input) };
    const capability = viewer.runtime.registry.get(capabilityId);
    return { mayBeWithheld: !capability || capability.meta.redact?.approvalInput !== undefined };
  });

/** The events of the execution that asked, with the votes, and of those that resumed the request. */
export const activity = procedure.input(one).handler(async ({ input, context: { viewer } }) => {
  const { id, executionId } = await findRequest(viewer, input.id);
  const find = async (query: AuditQuery) => (await viewer.page(eventsOf(viewer, query))).items;
  const starts = await find({ approvalId: id, type: "capability.started", order: "oldest" });
  const resumes = await find({ approvalId: id, type: "capability.requested" });
  const executions = new Set([executionId, ...[...starts, ...resumes].flatMap((event) => event.executionId ?? [])]);
  const told = [...executions].slice(0, MAX_TOLD_EXECUTIONS);
  const events = await Promise.all(told.map((executionId) => find({ executionId, order: "oldest" })));
  return (await toTrailEvents(viewer, events.flat())).sort((a, b) => a.timestamp - b.timestamp);
});

export const decide = procedure
  .input(one.extend({ status: z.enum(["approved", "rejected"]), comment: z.string().optional() }))
  .handler(async ({ input: { id, ...vote }, context: { viewer } }) => {
    if (!(await viewer.may("approval.decide", await findRequest(viewer, id)))) {
      throw refusal("FORBIDDEN", "You may not decide this request.");
    }
    const { status } = await viewer.runtime.approvals.decide(id, { ...vote, approver: viewer.actor });
    return { status };
  });
