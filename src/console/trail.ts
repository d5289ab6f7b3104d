// The audit trail: pages, one request's story, the chart's counts and the export.
import type { ApprovalRecord } from "../core/index.js";
import type { AuditQuery, StoredAuditEvent } from "../stores/types.js";
import { badRequest, notFound, SAFETY_HEADERS, storeRefusal } from "./http.js";
import { SCAN_BUDGET, type Source, type Visit, within } from "./visit.js";
import { BUCKETS, OUTCOMES, type OutcomeCounts, type Page, type TrailEvent } from "./wire.js";

/** Of the executions that touched one request, how many its story tells in full. */
const MAX_STORY_EXECUTIONS = 5;

function eventsOf({ site, runtime }: Visit, query: AuditQuery): Source<"audit.view", StoredAuditEvent> {
  const { store } = site.options;
  if (!store) throw notFound("This console was given no store, so it has no audit trail.");
  return {
    action: "audit.view",
    async read(after, limit) {
      try {
        const reading = store.queryAudit({ ...query, after, limit });
        return (await within(runtime.inspect().defaults.timeoutMs, "The store", reading)).events;
      } catch (error) {
        throw storeRefusal(error);
      }
    },
    cursorOf: ({ cursor }) => cursor,
  };
}

/** The store checks the names and values. */
function queryOf(parameters: URLSearchParams): AuditQuery {
  const { from, to, ...rest } = Object.fromEntries([...parameters].filter(([, value]) => value !== ""));
  const time = (ms?: string) => (ms === undefined ? undefined : new Date(Number(ms)));
  return { ...rest, from: time(from), to: time(to) };
}

function toTrailEvent({ cursor, writer, seq, hash, timestamp, ...event }: StoredAuditEvent): TrailEvent {
  return { ...event, key: cursor, timestamp: timestamp.getTime() };
}

export async function listEvents(visit: Visit, parameters: URLSearchParams): Promise<Page<TrailEvent>> {
  const query = queryOf(parameters);
  const { items, next } = await visit.page(eventsOf(visit, query), { after: query.after });
  return { items: items.map(toTrailEvent), next };
}

/** The execution that asked, with the votes, and the latest ones that resumed the request. */
export async function storyOf(visit: Visit, { id, executionId }: ApprovalRecord): Promise<Page<TrailEvent>> {
  const find = async (query: AuditQuery) => (await visit.page(eventsOf(visit, query))).items;
  const starts = await find({ approvalId: id, type: "capability.started" });
  const resumes = await find({ approvalId: id, type: "capability.requested" });
  const executions = new Set([executionId, ...[...starts, ...resumes].flatMap((event) => event.executionId ?? [])]);
  const told = [...executions].slice(0, MAX_STORY_EXECUTIONS);
  const events = await Promise.all(told.map((executionId) => find({ executionId, order: "oldest" })));
  return {
    items: events
      .flat()
      .map(toTrailEvent)
      .sort((a, b) => a.timestamp - b.timestamp),
  };
}

/** Counted row by row: a total that the store kept would include what the viewer may not see. */
export async function countOutcomes(visit: Visit, parameters: URLSearchParams): Promise<OutcomeCounts> {
  const query = queryOf(parameters);
  const [from, to] = [Number(query.from), Number(query.to)];
  if (!(from < to)) throw badRequest("from and to must be times in milliseconds, with from the earlier");
  const counts = Array.from({ length: BUCKETS }, () => OUTCOMES.map(() => 0));
  const source = eventsOf(visit, { ...query, type: OUTCOMES });
  let next: string | undefined;
  for await (const batch of visit.scan(source, { after: query.after, budget: SCAN_BUDGET })) {
    for (const { type, timestamp } of batch.items) {
      const bucket = counts[Math.floor(((timestamp.getTime() - from) * BUCKETS) / (to - from))] ?? [];
      const outcome = (OUTCOMES as readonly string[]).indexOf(type);
      bucket[outcome] = (bucket[outcome] ?? 0) + 1;
    }
    next = batch.next;
  }
  return { counts, next };
}

/** Reads only as fast as the download goes. A failure part-way breaks the download, so that it never looks whole. */
export async function exportEvents(visit: Visit, parameters: URLSearchParams): Promise<Response> {
  const batches = visit.scan(eventsOf(visit, { ...queryOf(parameters), order: "oldest" }), { budget: Infinity });
  async function nextLines(): Promise<Buffer | undefined> {
    for (let batch = await batches.next(); !batch.done; batch = await batches.next()) {
      const lines = batch.value.items.map((event) => `${JSON.stringify(event)}\n`);
      if (lines.length > 0) return Buffer.from(lines.join(""));
    }
  }
  // Read before answering, so that a bad filter or a store that is down gets its own status.
  const first = await nextLines();
  const send = (controller: ReadableStreamDefaultController, lines?: Buffer) =>
    lines ? controller.enqueue(lines) : controller.close();
  const body = new ReadableStream({
    start: (controller) => send(controller, first),
    async pull(controller) {
      const lines = await nextLines().catch((error) => {
        if (!visit.request.signal.aborted) visit.site.report("An export failed", error.cause ?? error);
        throw error;
      });
      send(controller, lines);
    },
    cancel: async () => void (await batches.return()),
  });
  const name = `audit-${visit.runtime.now().toISOString().slice(0, 10)}.jsonl`;
  const download = { "content-type": "application/jsonl", "content-disposition": `attachment; filename="${name}"` };
  return new Response(body, { headers: { ...SAFETY_HEADERS, ...download } });
}
