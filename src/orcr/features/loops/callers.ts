import type { Caller } from "../../contract/caller.js";
import { lineOf } from "../../contract/caller.js";
import { loopDataDir, pathOf, type RunRecord } from "./record.js";
import type { LoopRepository } from "./repository.js";

/** A run as a caller of the server. It keeps the bounds of whoever made its loop. */
export function runCaller(repository: LoopRepository, run: RunRecord): Caller {
  const { cwd, creator } = repository.loop(run.loop);
  const path = pathOf(run);
  const inherited = creator && { above: lineOf(creator), bounds: creator.bounds };
  return {
    ...inherited,
    kind: "run",
    id: run.id,
    path,
    scope: path,
    cwd,
    loopDataDir: loopDataDir(repository.home, run.name),
  };
}
