import { mkdirSync } from "node:fs";
import { v7 as uuidv7 } from "uuid";
import { implement } from "../../contract/procedures.js";
import { ENDED_SHOWN } from "../../contract/schemas/fields.js";
import { forgetEnv, saveEnv } from "../../system/env-files.js";
import type { Agents } from "../agents/agents.js";
import * as changes from "./changes.js";
import { checkLoop } from "./check.js";
import type { Loops } from "./loops.js";
import type { LoopRecord } from "./record.js";
import { loopEnvFile, loopFolder, loopView, runView } from "./record.js";
import type { LoopRepository } from "./repository.js";
import { nextFire } from "./schedule.js";
import { findLiveLoop } from "./targets.js";

/** Applies `change` to every named loop, or to none. */
function changeAll(
  repository: LoopRepository,
  texts: string[],
  change: (repository: LoopRepository, loop: LoopRecord, now: number) => LoopRecord,
) {
  const found = new Set(texts.map((text) => findLiveLoop(repository, text)));
  return repository.store.transaction(() =>
    [...found].map((one) => loopView(repository.home, change(repository, one, Date.now()))),
  );
}

export function loopProcedures({ loops, agents }: { loops: Loops; agents: Pick<Agents, "roster"> }) {
  const { repository } = loops;
  return implement({
    "loop.create": ({ input, context }) => {
      const { caller, env } = context;
      const { name, argv, maxConcurrency, overlap, timeout } = input;
      const now = Date.now();
      const { schedule, cwd } = checkLoop(repository, agents.roster, input, context, now);

      const record: LoopRecord = {
        ...{ uuid: uuidv7(), name, schedule, argv, cwd, maxConcurrency, overlap, timeout },
        creator: caller.kind === "owner" ? undefined : caller,
        status: "active",
        nextFireAt: nextFire(schedule, now),
        createdAt: now,
      };
      const file = loopEnvFile(repository.home, record.uuid);
      mkdirSync(loopFolder(repository.home, record.uuid), { recursive: true, mode: 0o700 });
      repository.store.transaction(() => {
        repository.store.onRollback(() => forgetEnv(file));
        saveEnv(file, env);
        repository.saveLoop(record, "created");
      });
      return { loop: loopView(repository.home, record) };
    },

    "loop.ls": ({ input }) => {
      const ended = input.all
        ? repository.table.loops("ended_at IS NOT NULL ORDER BY id DESC LIMIT ?", ENDED_SHOWN)
        : [];
      const listed = [...ended, ...repository.live()].sort((a, b) => a.createdAt - b.createdAt);
      return { loops: listed.map((record) => loopView(repository.home, record)) };
    },

    "loop.pause": ({ input }) => ({ loops: changeAll(repository, input.names, changes.pause) }),

    "loop.resume": ({ input }) => ({ loops: changeAll(repository, input.names, changes.resume) }),

    "loop.rm": async ({ input }) => {
      const removed = changeAll(repository, input.names, changes.remove);
      const running = removed.flatMap(({ uuid }) => repository.openRuns(uuid));
      const runs = input.killActive ? await loops.stopRuns(running) : running;
      return { loops: removed, runs: runs.map((run) => runView(repository.home, run)) };
    },
  });
}
