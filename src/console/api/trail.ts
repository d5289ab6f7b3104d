// The audit trail's procedures.
import { z } from "zod";
import { BUCKETS, OUTCOMES } from "../shared/chart.js";
import { SCAN_BUDGET } from "../viewer.js";
import { procedure } from "./base.js";
import { eventsOf, queryOf, toTrailEvents, trailFilter } from "./events.js";

const after = z.string().optional();

export const list = procedure
  .input(trailFilter.extend({ after, order: z.enum(["oldest", "newest"]).optional() }))
  .handler(async ({ input, context: { viewer } }) => {
    const { items, next } = await viewer.page(eventsOf(viewer, queryOf(viewer, input)), { after: input.after });
    return { items: await toTrailEvents(viewer, items), next };
  });

/**
 * For each of `BUCKETS` equal spans of time, one count for each of `OUTCOMES`.
 * Counted row by row: a total that the store kept would include what the viewer may not see.
 */
export const count = procedure
  .input(trailFilter.extend({ after, from: z.number(), to: z.number() }))
  .handler(async ({ input, context: { viewer } }) => {
    const { from, to } = input;
    const counts = Array.from({ length: BUCKETS }, () => OUTCOMES.map(() => 0));
    const { type: _type, ...filter } = input;
    const source = eventsOf(viewer, { type: OUTCOMES, ...queryOf(viewer, filter) });
    let next: string | undefined;
    for await (const batch of viewer.scan(source, { after: input.after, budget: SCAN_BUDGET })) {
      for (const { type, timestamp } of batch.items) {
        const bucket = counts[Math.floor(((timestamp.getTime() - from) * BUCKETS) / (to - from))] ?? [];
        const outcome = (OUTCOMES as readonly string[]).indexOf(type);
        bucket[outcome] = (bucket[outcome] ?? 0) + 1;
      }
      next = batch.next;
    }
    return { counts, next };
  });
