import { z } from "zod";
import { logCursor, logLine } from "../contract/schemas/loop.js";
import { followLog, MAX_LOG_LINES, readLog, type Subject } from "../features/loops/logs.js";
import type { Book } from "../features/loops/repository.js";
import { procedure, READS } from "./base.js";
import { findLoop, name } from "./loop.js";
import { findRun, runId } from "./loop-run.js";

const about = z.strictObject({ name, run: runId.optional() });

function subjectOf(book: Book, input: z.output<typeof about>): Subject {
  const loop = findLoop(book, input.name);
  const run = input.run === undefined ? undefined : findRun(book, loop.name, input.run);
  return { loop: run?.loop ?? loop.uuid, run: run?.id };
}

export const logs = procedure("Read what a loop's runs printed, with orcr's own notes, oldest first.", READS)
  .input(about.extend({ tail: z.int().min(0).optional().describe("Only the last so many lines") }))
  .output(
    z.object({
      lines: z.array(logLine),
      truncated: z.boolean().describe("Whether older lines did not fit"),
      cursor: logCursor.describe("Where loop.follow carries on"),
    }),
  )
  .handler(({ input, context }) => {
    const { book } = context.server.loops;
    const { tail = Number.POSITIVE_INFINITY } = input;
    const { lines, cursor, cut } = readLog(book, subjectOf(book, input), Math.min(tail, MAX_LOG_LINES));
    return { lines, cursor, truncated: cut || (tail > MAX_LOG_LINES && lines.length === MAX_LOG_LINES) };
  });

export const follow = procedure("Open a subscription to the lines after a cursor, until the run or loop ends.", READS)
  .input(about.extend({ cursor: logCursor }))
  .output(z.object({ subscription: z.string() }))
  .handler(({ input, context: { server, subscribe } }) => {
    const { book } = server.loops;
    return { subscription: subscribe(followLog(book, subjectOf(book, input), structuredClone(input.cursor))) };
  });
