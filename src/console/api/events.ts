// Reads audit events for a viewer, and makes them ready for the page.
import { z } from "zod";
import type { AuditQuery, StoredAuditEvent } from "../../stores/types.js";
import { notFound, storeRefusal } from "../http.js";
import type { EventFacts } from "../shared/causes.js";
import { type RecordSource, type Viewer, within } from "../viewer.js";

const text = z.string().optional();
const time = z.coerce.number<number>().optional();

/** The store checks the values. */
export const trailFilter = z.strictObject({
  type: text,
  surface: text,
  capabilityId: text,
  actorId: text,
  executionId: text,
  correlationId: text,
  from: time,
  to: time,
});

export function queryOf({ site }: Viewer, { from, to, actorId, ...rest }: z.output<typeof trailFilter>): AuditQuery {
  const date = (ms?: number) => (ms === undefined ? undefined : new Date(ms));
  const actor = actorId === undefined ? {} : (site.options.wording?.findActor?.(actorId) ?? { actorId });
  const query = { ...actor, ...rest, from: date(from), to: date(to) } as AuditQuery;
  // A name that stands for one correlation id, together with another, matches nothing.
  const clashes = actor.correlationId && rest.correlationId && actor.correlationId !== rest.correlationId;
  return clashes ? { ...query, type: [] } : query;
}

/** Reads without asking `authorize`, but never outside the viewer's tenant. */
export async function readEvents({ site, runtime, actor }: Viewer, query: AuditQuery): Promise<StoredAuditEvent[]> {
  const { store } = site.options;
  if (!store) throw notFound("This console was given no store, so it has no audit trail.");
  try {
    const reading = store.queryAudit({ ...query, tenant: actor.tenant });
    return (await within(runtime.inspect().defaults.timeoutMs, "The store", reading)).events;
  } catch (error) {
    throw storeRefusal(error);
  }
}

export const eventsOf = (viewer: Viewer, query: AuditQuery): RecordSource<"audit.view", StoredAuditEvent> => ({
  action: "audit.view",
  read: (after, limit) => readEvents(viewer, { ...query, after, limit }),
  cursorOf: ({ cursor }) => cursor,
});

export const onlyPermits = ({ site }: Viewer, capabilityId?: string): boolean =>
  capabilityId !== undefined && site.options.wording?.onlyPermits?.(capabilityId) === true;

export type TrailEvent = EventFacts &
  Pick<StoredAuditEvent, "surface" | "actor" | "capabilityId" | "executionId" | "correlationId"> & {
    key: string;
    timestamp: number;
    onlyPermits: boolean;
    actorName?: string;
    subject?: string;
  };

async function toTrailEvent(viewer: Viewer, event: StoredAuditEvent): Promise<TrailEvent> {
  const { cursor, timestamp, type, data, surface, actor, capabilityId, executionId, correlationId } = event;
  const { actorName, subject = event.data.label } =
    (await viewer.askHost("wording.event failed", () => viewer.site.options.wording?.event?.(event))) ?? {};
  return {
    ...({ type, data } as EventFacts),
    ...{ surface, actor, actorName, subject, capabilityId, executionId, correlationId },
    key: cursor,
    timestamp: timestamp.getTime(),
    onlyPermits: onlyPermits(viewer, capabilityId),
  };
}

export const toTrailEvents = (viewer: Viewer, events: StoredAuditEvent[]) =>
  Promise.all(events.map((event) => toTrailEvent(viewer, event)));
