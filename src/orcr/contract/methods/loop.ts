import { z } from "zod";
import { OVERLAP_MODES } from "../loop.js";
import type { MethodSpecs } from "../method.js";
import { DESTROYS, READS, WRITES } from "../method.js";
import { duration, ENDED_SHOWN } from "../schemas/fields.js";
import type { LogBatch } from "../schemas/loop.js";
import { logCursor, logLine, loop, loopRun } from "../schemas/loop.js";

const MAX_ARGV_BYTES = 131_072;

const name = z.string().max(512).describe("A loop's name");
const names = z.array(name).min(1);

const runId = z.string().max(512).describe("A run's id or path");

const about = z.strictObject({ name, run: runId.optional() });

export const loopMethods = {
  "loop.create": {
    description: "Run a program on a cron schedule, or once at a given time.",
    ...WRITES,
    risk: "high",
    access: ["withinFolders", "ownerApproves"],
    needsEnv: true,
    input: z.strictObject({
      name: name.describe("One segment of a-z, 0-9, _ and -"),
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
    output: z.object({ loop }),
  },
  "loop.ls": {
    description: "List loops, oldest first: the active and paused ones, and ended ones if asked.",
    ...READS,
    access: "anyone",
    input: z.strictObject({ all: z.boolean().optional().describe(`The last ${ENDED_SHOWN} ended loops too`) }),
    output: z.object({ loops: z.array(loop) }),
  },
  "loop.pause": {
    description: "Hold loops' fires. Runs that have started carry on.",
    ...WRITES,
    access: ["ownLoops"],
    input: z.strictObject({ names }),
    output: z.object({ loops: z.array(loop) }),
  },
  "loop.resume": {
    description: "Let paused loops fire again, from their next time on.",
    ...WRITES,
    input: z.strictObject({ names }),
    output: z.object({ loops: z.array(loop) }),
  },
  "loop.rm": {
    description: "End loops and cancel their pending runs. Their logs stay readable.",
    ...DESTROYS,
    access: ["ownLoops"],
    input: z.strictObject({ names, killActive: z.boolean().optional().describe("Stop their running runs too") }),
    output: z.object({ loops: z.array(loop), runs: z.array(loopRun).describe("Those that were running") }),
  },
  "loop.logs": {
    description: "Read what a loop's runs printed, with orcr's own notes, oldest first.",
    ...READS,
    access: ["ownLoops"],
    input: about.extend({ tail: z.int().min(0).optional().describe("Only the last so many lines") }),
    output: z.object({
      lines: z.array(logLine),
      truncated: z.boolean().describe("Whether older lines did not fit"),
      cursor: logCursor.describe("Where loop.follow carries on"),
    }),
  },
  "loop.follow": {
    description: "Open a subscription to the lines after a cursor, until the run or loop ends.",
    ...READS,
    access: ["ownLoops"],
    internal: true,
    event: z.custom<LogBatch>(),
    input: about.extend({ cursor: logCursor }),
    output: z.object({}),
  },
  "loop.run.start": {
    description: "Start a run now, even of a paused loop. At the loop's cap, it waits its turn.",
    ...WRITES,
    input: z.strictObject({ name }),
    output: z.object({ run: loopRun }),
  },
  "loop.run.stop": {
    description: "Stop a loop's open runs, or one of them, with their processes and agents.",
    ...DESTROYS,
    access: ["ownLoops"],
    repeatable: true,
    input: z.strictObject({ name, id: runId.optional() }),
    output: z.object({ stopped: z.array(loopRun), skipped: z.array(loopRun).describe("Those that had ended already") }),
  },
  "loop.run.ls": {
    description: "List a loop's runs, oldest first: the open ones, and ended ones if asked.",
    ...READS,
    access: ["ownLoops"],
    input: z.strictObject({ name, all: z.boolean().optional().describe(`The last ${ENDED_SHOWN} ended runs too`) }),
    output: z.object({ runs: z.array(loopRun), truncated: z.boolean().describe("Whether older ones were left out") }),
  },
} satisfies MethodSpecs;
