import type { Context } from "../../api/base.js";
import { stateConflict } from "../../contract/errors.js";
import { chooseFolder } from "../agents/admit.js";
import { checkLoopName } from "./names.js";
import { checkProgram } from "./program.js";
import { checkSchedule } from "./schedule.js";

const MAX_LOOPS = 10_000;

export type LoopRequest = Parameters<typeof checkSchedule>[0] & { name: string; argv: string[]; cwd?: string };

/** The schedule and the folder of a loop that could be made now. Any other is refused. */
export function checkLoop(request: LoopRequest, { server, caller, env }: Context, now: number) {
  const { book } = server.loops;
  const schedule = checkSchedule(request, now);
  checkLoopName(book, server.fleet.roster, request.name);
  if (book.live().length >= MAX_LOOPS) throw stateConflict("too_many_loops", `A home has at most ${MAX_LOOPS} loops.`);
  const cwd = chooseFolder(request.cwd, caller.cwd ?? env.PWD);
  checkProgram(request.argv, cwd, env);
  return { schedule, cwd };
}
