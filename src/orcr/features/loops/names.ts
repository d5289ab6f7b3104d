// Loops and agents share the top level of paths.

import type { Caller } from "../../contract/caller.js";
import { invalidRequest, OrcrError, stateConflict } from "../../contract/errors.js";
import { checkName, RESERVED_NAMES } from "../../contract/paths.js";
import type { AgentRecord } from "../agents/record.js";
import type { Roster } from "../agents/roster.js";
import type { LoopRepository } from "./repository.js";

export function checkLoopName(repository: LoopRepository, roster: Roster, name: string): void {
  if (RESERVED_NAMES.includes(checkName(name))) throw invalidRequest(`"${name}" is reserved at the top level.`);
  if (repository.liveNamed(name)) {
    throw stateConflict("path_in_use", `There is a loop "${name}". Remove it with: orcr loop rm ${name}`, {
      path: name,
    });
  }
  // What an earlier loop of this name left running is no obstacle: each run has a path of its own.
  const holder = roster.active().find(({ path, loopDataDir }) => !loopDataDir && path.split("/")[0] === name);
  if (!holder) return;
  const { path, uuid } = holder;
  throw stateConflict("path_in_use", `An active agent is at "${path}". Choose another name.`, { path, uuid });
}

function keepOut(repository: LoopRepository, path: string): void {
  const [top = ""] = path.split("/");
  if (repository.liveNamed(top)) throw invalidRequest(`"${top}" is reserved at the top level: it is a loop's name.`);
}

function barIfStopping(repository: LoopRepository, path: string): void {
  const [name, id = ""] = path.split("/");
  if (repository.run(id)?.stop)
    throw stateConflict("run_stopping", `${name}/${id} is being stopped, so it starts no more agents.`);
}

/** Keeps a run's agents under its path and all others out of it, and bars new ones once the run is stopped. */
export function admitUnderLoop(repository: LoopRepository, { path }: AgentRecord, caller: Caller): void {
  if (!caller.loopDataDir) {
    keepOut(repository, path);
    return;
  }
  const [name, id = ""] = caller.path.split("/");
  if (!path.startsWith(`${name}/${id}/`)) {
    throw new OrcrError("forbidden", `The agents of a loop run live under its path, "${name}/${id}".`);
  }
  barIfStopping(repository, path);
}

/** The same for an agent that comes back. Once a stop is over, someone outside the run may resume its agents. */
export function readmitUnderLoop(repository: LoopRepository, { path, loopDataDir }: AgentRecord, caller: Caller): void {
  if (!loopDataDir) keepOut(repository, path);
  else if (repository.run(path.split("/")[1] ?? "")?.status === "stopping") barIfStopping(repository, path);
  if (caller.loopDataDir) barIfStopping(repository, caller.path);
}
