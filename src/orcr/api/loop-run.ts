import { z } from "zod";
import { OrcrError } from "../contract/errors.js";
import { loopRun } from "../contract/schemas/loop.js";
import { requestRun } from "../features/loops/changes.js";
import { isOpen, type RunRecord, runView } from "../features/loops/record.js";
import type { Book } from "../features/loops/repository.js";
import { DESTROYS, procedure, READS, WRITES } from "./base.js";
import { findLiveLoop, findLoop, name } from "./loop.js";

const ENDED_SHOWN = 1000;

export const runId = z.string().max(512).describe("A run's id or path");

export function findRun(book: Book, loopName: string, text: string): RunRecord {
  const run = book.run(text.slice(text.lastIndexOf("/") + 1));
  if (run?.name === loopName) return run;
  const message = `The loop ${loopName} has no run ${JSON.stringify(text)}. See: orcr loop run ls ${loopName} --all`;
  throw new OrcrError("not_found", message, { target: text });
}

/** By name, so that what a removed loop left running can still be reached once its name is used again. */
const openRunsNamed = (book: Book, loopName: string) => book.openRuns().filter((run) => run.name === loopName);

export const start = procedure("Start a run now, even of a paused loop. At the loop's cap, it waits its turn.", WRITES)
  .input(z.strictObject({ name }))
  .output(z.object({ run: loopRun }))
  .handler(({ input, context: { server } }) => {
    const { book } = server.loops;
    const run = requestRun(book, findLiveLoop(book, input.name), Date.now());
    server.loops.promote();
    return { run: runView(book.home, book.run(run.id) ?? run) };
  });

export const stop = procedure("Stop a loop's open runs, or one of them, with their processes and agents.", DESTROYS)
  .input(z.strictObject({ name, id: runId.optional() }))
  .output(z.object({ stopped: z.array(loopRun), skipped: z.array(loopRun).describe("Those that had ended already") }))
  .handler(async ({ input, context: { server } }) => {
    const { book } = server.loops;
    const loop = findLoop(book, input.name);
    const runs = input.id === undefined ? openRunsNamed(book, loop.name) : [findRun(book, loop.name, input.id)];
    const stopped = await server.loops.stopRuns(runs.filter(isOpen));
    const view = (run: RunRecord) => runView(book.home, run);
    return { stopped: stopped.map(view), skipped: runs.filter((run) => !isOpen(run)).map(view) };
  });

export const ls = procedure("List a loop's runs, oldest first: the open ones, and ended ones if asked.", READS)
  .input(z.strictObject({ name, all: z.boolean().optional().describe(`The last ${ENDED_SHOWN} ended runs too`) }))
  .output(z.object({ runs: z.array(loopRun), truncated: z.boolean().describe("Whether older ones were left out") }))
  .handler(({ input, context }) => {
    const { book } = context.server.loops;
    const loop = findLoop(book, input.name);
    const ended = input.all ? book.table.endedRuns(loop.uuid, ENDED_SHOWN + 1) : [];
    const shown = [...ended.slice(0, ENDED_SHOWN), ...openRunsNamed(book, loop.name)];
    const runs = book.table.runsInOrder(shown.map(({ id }) => id));
    return { runs: runs.map((run) => runView(book.home, run)), truncated: ended.length > ENDED_SHOWN };
  });
