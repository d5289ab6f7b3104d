import { isWithin } from "../../system/files.js";
import { complaintOf, withoutLocators } from "../../system/git.js";
import type { Home } from "../../system/home.js";
import type { Log } from "../../system/log.js";
import type { AgentExtension } from "../agents/extension.js";
import type { AgentRecord } from "../agents/record.js";
import type { Roster } from "../agents/roster.js";
import { openWorktree, planWorktree, removeWorktree, unsavedWork } from "./worktree.js";

/** Makes an agent's worktree at launch, and removes it once that loses nothing. */
export function worktrees({ home, roster, log }: { home: Home; roster: Roster; log: Log }): AgentExtension {
  // Git's locks make commands fail rather than wait.
  let last: Promise<unknown> = Promise.resolve();
  const inTurn = <Result>(work: () => Promise<Result>) => {
    const result = last.then(work);
    last = result.catch(() => {});
    return result;
  };

  async function reasonToKeep({ uuid, worktree }: AgentRecord): Promise<string | undefined> {
    if (!worktree) return undefined;
    const user = roster.active().find((other) => other.uuid !== uuid && isWithin(worktree.folder, other.cwd));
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

  return {
    admit(draft, input, { env }) {
      if (input.worktree) planWorktree(draft, home, env);
    },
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
  };
}
