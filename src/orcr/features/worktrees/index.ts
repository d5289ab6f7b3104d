import type { Service } from "../../server/services.js";
import { isWithin } from "../../system/files.js";
import { complaintOf, withoutLocators } from "../../system/git.js";
import type { AgentRecord } from "../agents/record.js";
import { openWorktree, removeWorktree, unsavedWork } from "./worktree.js";

/** Makes an agent's worktree at launch, and removes it once that loses nothing. */
export const worktrees: Service = ({ fleet, log }) => {
  // Git's locks make commands fail rather than wait.
  let last: Promise<unknown> = Promise.resolve();
  const inTurn = <Result>(work: () => Promise<Result>) => {
    const result = last.then(work);
    last = result.catch(() => {});
    return result;
  };

  async function reasonToKeep({ uuid, worktree }: AgentRecord): Promise<string | undefined> {
    if (!worktree) return undefined;
    const user = fleet.roster.active().find((other) => other.uuid !== uuid && isWithin(worktree.folder, other.cwd));
    if (user) return `${user.path} works in ${worktree.folder}`;
    return unsavedWork(worktree).catch((error) => `${worktree.folder} could not be checked: ${complaintOf(error)}`);
  }

  const tidy = (agent: AgentRecord, { dryRun = false } = {}) =>
    agent.worktree &&
    inTurn(async () => {
      const reason = await reasonToKeep(agent);
      if (agent.worktree && !reason && !dryRun) await removeWorktree(agent.worktree);
      return reason;
    });

  fleet.extensions.push({
    async launching({ worktree, cwd }, spec) {
      if (!worktree) return;
      spec.env = withoutLocators(spec.env);
      await inTurn(() => openWorktree(worktree, cwd, spec.env));
    },
    async stopped(agent) {
      const reason = await tidy(agent);
      if (reason) log.info(`The worktree of ${agent.path} stays: ${reason}`);
    },
    pruning: tidy,
  });
  return undefined;
};
