import { stateConflict } from "../../contract/errors.js";
import type { CallContext } from "../../contract/procedures.js";
import { chooseFolder } from "../agents/admit.js";
import type { Roster } from "../agents/roster.js";
import { checkLoopName } from "./names.js";
import { checkProgram } from "./program.js";
import type { LoopRepository } from "./repository.js";
import { checkSchedule } from "./schedule.js";

const MAX_LOOPS = 10_000;

export type LoopRequest = Parameters<typeof checkSchedule>[0] & { name: string; argv: string[]; cwd?: string };

/** The schedule and the folder of a loop that could be made now. Any other is refused. */
export function checkLoop(
  repository: LoopRepository,
  roster: Roster,
  request: LoopRequest,
  { caller, env }: CallContext,
  now: number,
) {
  const schedule = checkSchedule(request, now);
  checkLoopName(repository, roster, request.name);
  if (repository.live().length >= MAX_LOOPS)
    throw stateConflict("too_many_loops", `A home has at most ${MAX_LOOPS} loops.`);
  const cwd = chooseFolder(request.cwd, caller.cwd ?? env.PWD);
  checkProgram(request.argv, cwd, env);
  return { schedule, cwd };
}
