import { z } from "zod";
import { invalidRequest } from "../contract/errors.js";
import { type Snapshot, snapshot as snapshotSchema } from "../contract/schemas/agent.js";
import { pattern } from "../contract/schemas/fields.js";
import { viewOf } from "../features/agents/record.js";
import { loopView, pathOf, runView } from "../features/loops/record.js";
import { eventStream } from "../server/event-stream.js";
import type { Server } from "../server/server.js";
import { pathTest, procedure, READS } from "./base.js";

/** Synchronous, so that it is exactly the state after `events.seq`. */
function takeSnapshot({ fleet, loops: { book } }: Server, matches: (path: string) => boolean): Snapshot {
  return {
    agents: fleet.roster
      .active()
      .filter(({ path }) => matches(path))
      .map(viewOf),
    loops: book.live().flatMap((loop) => (matches(loop.name) ? loopView(book.home, loop) : [])),
    runs: book.openRuns().flatMap((run) => (matches(pathOf(run)) ? runView(book.home, run) : [])),
  };
}

export const snapshot = procedure("Show everything that is active, with the number of the latest event.", READS)
  .input(z.strictObject({ pattern }))
  .output(snapshotSchema.extend({ seq: z.number() }))
  .handler(({ input, context }) => ({
    seq: context.server.events.seq,
    ...takeSnapshot(context.server, pathTest(context, input.pattern)),
  }));

export const watch = procedure("Get a snapshot, and a subscription to every later event.", READS)
  .input(
    z.strictObject({ pattern, since: z.int().min(0).optional().describe("Carry on after this seq, with no snapshot") }),
  )
  .output(z.object({ subscription: z.string(), seq: z.number(), snapshot: snapshotSchema.optional() }))
  .handler(({ input, context }) => {
    const { server } = context;
    const matches = pathTest(context, input.pattern);
    const seq = input.since ?? server.events.seq;
    if (seq > server.events.seq) throw invalidRequest(`There has been no event ${seq} in this home.`);
    const source = eventStream(server.events, seq, (event) => !("path" in event) || matches(event.path));
    const snapshot = input.since === undefined ? takeSnapshot(server, matches) : undefined;
    return { subscription: context.subscribe(source), seq, snapshot };
  });
