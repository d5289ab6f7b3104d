// What agents and loop runs may do to loops.

import { deny, requireApproval } from "../../../core/index.js";
import { lineOf } from "../../contract/caller.js";
import type { AccessCheck } from "../../contract/procedures.js";
import { unattendedRefusal } from "../../permissions/decide.js";
import type { Settings } from "../../system/config/settings.js";
import type { Roster } from "../agents/roster.js";
import type { LoopRequest } from "./check.js";
import { checkLoop } from "./check.js";
import type { LoopRecord } from "./record.js";
import type { LoopRepository } from "./repository.js";
export function loopAccess({
  repository,
  roster,
  settings,
}: {
  repository: LoopRepository;
  roster: Roster;
  settings: Settings;
}) {
  /** The owner is not asked about a loop that could not be made: the caller hears what is wrong with it. */
  const ownerApproves: AccessCheck = (input, context, isApproved) => {
    if (context.caller.bounds?.unattended) return deny("unattended", unattendedRefusal("A loop needs an approval."));
    if (!isApproved) checkLoop(repository, roster, input as LoopRequest, context, Date.now());
    return requireApproval({
      reason: `${context.caller.path} wants a command to run on a schedule, outside any sandbox.`,
      expiresInMs: settings.ms("approval_ttl"),
    });
  };

  /** A loop may be held, ended and read by whoever made it, and from within its own runs. */
  const ownLoops: AccessCheck = ({ name = "", names = [name] }, { caller }) => {
    const inside = lineOf(caller).flatMap(({ kind, id }) => (kind === "run" ? (repository.run(id)?.loop ?? []) : []));
    const isOwn = ({ uuid, creator }: LoopRecord) =>
      inside.includes(uuid) || (creator && lineOf(creator).some(({ id }) => id === caller.id));
    const other = names.map((text) => repository.find(text.replace(/^\//, ""))).find((loop) => loop && !isOwn(loop));
    return other && deny("not_descendant", `${caller.path} did not make the loop ${other.name}.`);
  };

  return { ownerApproves, ownLoops };
}
