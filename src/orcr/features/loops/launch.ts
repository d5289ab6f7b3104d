import type { ChildProcess } from "node:child_process";
import { mkdirSync } from "node:fs";
import type { Config } from "../../system/config/schema.js";
import { readEnv } from "../../system/env-files.js";
import { identify } from "../../system/processes.js";
import { begin } from "./changes.js";
import { type LoopRecord, loopDataDir, loopEnvFile, pathOf, type RunRecord, runFolder } from "./record.js";
import type { LoopRepository } from "./repository.js";
import type { Orders } from "./supervisor-process.js";
import { type RunSupervisor, startSupervisor } from "./supervisors.js";

/** The variable by which a run's processes are found, even those that have left its tree. */
export const RUN_MARK = "ORCR_RUN";
export const markOf = ({ loop, id }: RunRecord) => `${loop}.${id}`;

/** Starts a pending run. Its supervisor does nothing until the run is stored as running and the orders follow. */
export function launch(
  repository: LoopRepository,
  loop: LoopRecord,
  run: RunRecord,
  logs: Config["logs"],
  spare?: RunSupervisor,
): ChildProcess {
  const { home } = repository;
  const { child, token, tokenHash } = spare ?? startSupervisor(home, run);
  try {
    const dataDir = loopDataDir(home, loop.name);
    const env = {
      ...readEnv(loopEnvFile(home, loop.uuid)),
      PWD: loop.cwd,
      ORCR_HOME: home.root,
      ORCR_ID: run.id,
      ORCR_PATH: pathOf(run),
      ORCR_TOKEN: token,
      ORCR_LOOP_DATA_DIR: dataDir,
      [RUN_MARK]: markOf(run),
    };
    for (const path of [runFolder(home, run), dataDir]) mkdirSync(path, { recursive: true, mode: 0o700 });
    const keeper = child.pid === undefined ? undefined : identify(child.pid);
    if (!keeper) throw new Error("no process could be started for it");
    begin(repository, run, { keeper, tokenHash }, Date.now());
    child.stdin?.write(JSON.stringify({ argv: loop.argv, cwd: loop.cwd, env, logs } satisfies Orders));
  } finally {
    child.stdin?.end();
  }
  return child;
}
