import { implement } from "../../contract/procedures.js";
import { ENDED_SHOWN } from "../../contract/schemas/fields.js";
import { requestRun } from "./changes.js";
import type { LogSubject } from "./logs.js";
import { followLog, MAX_LOG_LINES, readLog } from "./logs.js";
import type { Loops } from "./loops.js";
import type { RunRecord } from "./record.js";
import { isOpen, runView } from "./record.js";
import type { LoopRepository } from "./repository.js";
import { findLiveLoop, findLoop, findRun } from "./targets.js";

/** By name, so that what a removed loop left running can still be reached once its name is used again. */
const openRunsNamed = (repository: LoopRepository, loopName: string) =>
  repository.openRuns().filter((run) => run.name === loopName);

function subjectOf(repository: LoopRepository, input: { name: string; run?: string }): LogSubject {
  const loop = findLoop(repository, input.name);
  const run = input.run === undefined ? undefined : findRun(repository, loop.name, input.run);
  return { loop: run?.loop ?? loop.uuid, run: run?.id };
}

export function loopRunProcedures({ loops }: { loops: Loops }) {
  const { repository } = loops;
  return implement({
    "loop.run.start": ({ input }) => {
      const run = requestRun(repository, findLiveLoop(repository, input.name), Date.now());
      loops.promote();
      return { run: runView(repository.home, repository.run(run.id) ?? run) };
    },

    "loop.run.stop": async ({ input }) => {
      const loop = findLoop(repository, input.name);
      const runs =
        input.id === undefined ? openRunsNamed(repository, loop.name) : [findRun(repository, loop.name, input.id)];
      const stopped = await loops.stopRuns(runs.filter(isOpen));
      const view = (run: RunRecord) => runView(repository.home, run);
      return { stopped: stopped.map(view), skipped: runs.filter((run) => !isOpen(run)).map(view) };
    },

    "loop.run.ls": ({ input }) => {
      const loop = findLoop(repository, input.name);
      const ended = input.all ? repository.table.endedRunIds(loop.uuid, ENDED_SHOWN + 1) : [];
      const open = openRunsNamed(repository, loop.name).map(({ id }) => id);
      const runs = repository.table.runsInOrder([...ended.slice(0, ENDED_SHOWN), ...open]);
      return { runs: runs.map((run) => runView(repository.home, run)), truncated: ended.length > ENDED_SHOWN };
    },

    "loop.logs": ({ input }) => {
      const { tail = Number.POSITIVE_INFINITY } = input;
      const { lines, cursor, cut } = readLog(repository, subjectOf(repository, input), Math.min(tail, MAX_LOG_LINES));
      return { lines, cursor, truncated: cut || (tail > MAX_LOG_LINES && lines.length === MAX_LOG_LINES) };
    },

    "loop.follow": ({ input }) => {
      const subject = subjectOf(repository, input);
      return { events: (signal) => followLog(repository, subject, structuredClone(input.cursor), signal) };
    },
  });
}
