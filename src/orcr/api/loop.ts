import { mkdirSync } from "node:fs";
import { v7 as uuidv7 } from "uuid";
import { z } from "zod";
import { OrcrError, stateConflict } from "../contract/errors.js";
import { OVERLAP_MODES } from "../contract/loop.js";
import { duration } from "../contract/schemas/fields.js";
import { loop, loopRun } from "../contract/schemas/loop.js";
import * as changes from "../features/loops/changes.js";
import { checkLoop } from "../features/loops/check.js";
import { type LoopRecord, loopEnvFile, loopFolder, loopView, runView } from "../features/loops/record.js";
import type { Book } from "../features/loops/repository.js";
import { nextFire } from "../features/loops/schedule.js";
import { forgetEnv, saveEnv } from "../system/env-files.js";
import { type Context, DESTROYS, procedure, READS, WRITES } from "./base.js";

const MAX_ARGV_BYTES = 131_072;
const ENDED_SHOWN = 1000;

export const name = z.string().max(512).describe("A loop's name");
const names = z.array(name).min(1);

/** The live loop of that name, else the latest that ended. */
export function findLoop(book: Book, text: string): LoopRecord {
  const found = book.find(text.replace(/^\//, ""));
  if (found) return found;
  throw new OrcrError("not_found", `There is no loop ${JSON.stringify(text)}. See: orcr loop ls`, { target: text });
}

export function findLiveLoop(book: Book, text: string): LoopRecord {
  const found = findLoop(book, text);
  if (found.status !== "ended") return found;
  throw stateConflict("loop_ended", `The loop ${found.name} has ended (${found.endReason}).`);
}

/** Applies `change` to every named loop, or to none. */
function changeAll(
  { server }: Context,
  texts: string[],
  change: (book: Book, loop: LoopRecord, now: number) => LoopRecord,
) {
  const { book } = server.loops;
  const found = new Set(texts.map((text) => findLiveLoop(book, text)));
  return book.store.transaction(() => [...found].map((one) => loopView(book.home, change(book, one, Date.now()))));
}

export const create = procedure("Run a program on a cron schedule, or once at a given time.", {
  ...WRITES,
  risk: "high",
})
  .input(
    z.strictObject({
      name: name.describe("One segment of a-z, 0-9 and _"),
      cron: z.string().max(1024).optional().describe("Five fields: minute, hour, day of month, month, day of week"),
      onceAt: z.string().max(64).optional().describe('In place of cron: "2030-06-01 09:30", "09:30" or a delay, "20m"'),
      tz: z.string().max(64).optional().describe("A time zone, such as America/New_York; default: this machine's"),
      maxConcurrency: z.int().min(1).max(1000).default(1).describe("How many runs may be going at once"),
      overlap: z.enum(OVERLAP_MODES).default("queue").describe("At that cap, keep one fire pending or drop it"),
      timeout: duration.optional().describe('Stop a run this long after it starts, such as "1h"'),
      cwd: z.string().optional().describe("The folder to run in; default: the caller's"),
      argv: z
        .array(z.string().regex(/^[^\0]*$/, "must not hold a NUL character"))
        .min(1, "must name a program")
        .refine((argv) => Buffer.byteLength(argv.join(" ")) < MAX_ARGV_BYTES, "must be under 128 KiB")
        .describe("The program and its arguments; no shell reads them"),
    }),
  )
  .output(z.object({ loop }))
  .handler(({ input, context }) => {
    const { server, caller, env } = context;
    const { book } = server.loops;
    const { name, argv, maxConcurrency, overlap, timeout } = input;
    const now = Date.now();
    const { schedule, cwd } = checkLoop(input, context, now);

    const record: LoopRecord = {
      ...{ uuid: uuidv7(), name, schedule, argv, cwd, maxConcurrency, overlap, timeout },
      creator: caller.kind === "owner" ? undefined : caller,
      status: "active",
      nextFireAt: nextFire(schedule, now),
      createdAt: now,
    };
    const file = loopEnvFile(book.home, record.uuid);
    mkdirSync(loopFolder(book.home, record.uuid), { recursive: true, mode: 0o700 });
    book.store.transaction(() => {
      book.store.onRollback(() => forgetEnv(file));
      saveEnv(file, env);
      book.saveLoop(record, "created");
    });
    return { loop: loopView(book.home, record) };
  });

export const ls = procedure("List loops, oldest first: the active and paused ones, and ended ones if asked.", READS)
  .input(z.strictObject({ all: z.boolean().optional().describe(`The last ${ENDED_SHOWN} ended loops too`) }))
  .output(z.object({ loops: z.array(loop) }))
  .handler(({ input, context }) => {
    const { book } = context.server.loops;
    const ended = input.all ? book.table.loops("ended_at IS NOT NULL ORDER BY id DESC LIMIT ?", ENDED_SHOWN) : [];
    const loops = [...ended, ...book.live()].sort((a, b) => a.createdAt - b.createdAt);
    return { loops: loops.map((record) => loopView(book.home, record)) };
  });

export const pause = procedure("Hold loops' fires. Runs that have started carry on.", WRITES)
  .input(z.strictObject({ names }))
  .output(z.object({ loops: z.array(loop) }))
  .handler(({ input, context }) => ({ loops: changeAll(context, input.names, changes.pause) }));

export const resume = procedure("Let paused loops fire again, from their next time on.", WRITES)
  .input(z.strictObject({ names }))
  .output(z.object({ loops: z.array(loop) }))
  .handler(({ input, context }) => ({ loops: changeAll(context, input.names, changes.resume) }));

export const rm = procedure("End loops and cancel their pending runs. Their logs stay readable.", DESTROYS)
  .input(z.strictObject({ names, killActive: z.boolean().optional().describe("Stop their running runs too") }))
  .output(z.object({ loops: z.array(loop), runs: z.array(loopRun).describe("Those that were running") }))
  .handler(async ({ input, context }) => {
    const { loops } = context.server;
    const removed = changeAll(context, input.names, changes.remove);
    const running = removed.flatMap(({ uuid }) => loops.book.openRuns(uuid));
    const runs = input.killActive ? await loops.stopRuns(running) : running;
    return { loops: removed, runs: runs.map((run) => runView(loops.book.home, run)) };
  });
