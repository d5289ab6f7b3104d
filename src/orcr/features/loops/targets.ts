// From what a caller typed to the loop or run that it means.

import { OrcrError, stateConflict } from "../../contract/errors.js";
import type { LoopRecord, RunRecord } from "./record.js";
import type { LoopRepository } from "./repository.js";
/** The live loop of that name, else the latest that ended. */
export function findLoop(repository: LoopRepository, text: string): LoopRecord {
  const found = repository.find(text.replace(/^\//, ""));
  if (found) return found;
  throw new OrcrError("not_found", `There is no loop ${JSON.stringify(text)}. See: orcr loop ls`, { target: text });
}

export function findLiveLoop(repository: LoopRepository, text: string): LoopRecord {
  const found = findLoop(repository, text);
  if (found.status !== "ended") return found;
  throw stateConflict("loop_ended", `The loop ${found.name} has ended (${found.endReason}).`);
}

export function findRun(repository: LoopRepository, loopName: string, text: string): RunRecord {
  const run = repository.run(text.slice(text.lastIndexOf("/") + 1));
  if (run?.name === loopName) return run;
  const message = `The loop ${loopName} has no run ${JSON.stringify(text)}. See: orcr loop run ls ${loopName} --all`;
  throw new OrcrError("not_found", message, { target: text });
}
