import type { WorktreeView } from "../../../contract/schemas/worktree.js";
import { oneLine } from "../../../contract/text.js";
import { command } from "../command.js";
import { declined, declines, YES } from "../input.js";
import { note, table } from "../output.js";
import { stoppable } from "../stop-landing.js";

const row = ({ path, status, state, branch, target, folder }: WorktreeView) =>
  [path, state === "open" ? status : state, branch, target ?? "-", folder].map(oneLine);

export const ls = command({
  name: "worktree ls",
  summary: "List agents' worktrees",
  args: ["[PATTERN]"],
  options: { all: { help: "Discarded ones too" } },
  examples: ["orcr worktree ls"],
  async run({ client, options, args: [pattern], json }) {
    const result = await client.call("worktree.ls", { ...options, pattern });
    if (result.worktrees.length > 0)
      return { result, text: table([["PATH", "STATUS", "BRANCH", "ONTO", "FOLDER"], ...result.worktrees.map(row)]) };
    if (!json) note("No worktrees.");
    return { result };
  },
});

export const diff = command({
  name: "worktree diff",
  summary: "Show all the work of an agent or task, committed or not",
  args: ["TARGET"],
  options: { stat: { help: "Only the files, with the lines added and removed" } },
  examples: ["orcr worktree diff fix", "orcr worktree diff fix --stat"],
  async run({ client, options, args: [target = ""], json }) {
    const result = await client.call("worktree.diff", { target });
    if (!json && result.files.length === 0) note(`${result.worktree.path} has changed nothing.`);
    if (!json && result.truncated && !options.stat)
      note(`The diff is cut at 8 MiB. The rest is in ${result.worktree.folder}.`);
    const counts = result.files.map(({ path, renamed_from, added, removed }) => [
      oneLine(renamed_from ? `${renamed_from} => ${path}` : path),
      `+${added}`,
      `-${removed}`,
    ]);
    return { result, text: (options.stat ? table(counts) : result.patch.replace(/\n$/, "")) || undefined };
  },
});

export const land = command({
  name: "worktree land",
  summary: "Rebase an agent's or task's work, check it, and move the base branch to it",
  args: ["TARGET"],
  options: {
    check: { value: "COMMAND", help: "It must pass on the rebased work (default: the task's, or the project's)" },
    onto: { value: "BRANCH", help: "The branch to land on (default: the one that it started from)" },
    message: { short: "m", value: "TEXT", help: "For what is not committed (default: the first line of its prompt)" },
    digest: { value: "DIGEST", help: "Land only if the work still has this digest, from worktree diff --json" },
    "dry-run": { help: "Only find out whether it would land" },
  },
  examples: ['orcr worktree land fix --check "npm test"'],
  async run({ client, options: { "dry-run": dryRun, ...options }, args: [target = ""] }) {
    const result = await stoppable(client, target, client.call("worktree.land", { ...options, dryRun, target }));
    const {
      worktree: { path, state },
      branch,
      commit,
      changed,
    } = result;
    const landed = state === "landed" ? `landed on ${branch} as ${commit.slice(0, 12)}` : `would land on ${branch}`;
    return { result, text: `${path} ${changed ? landed : "changed nothing"}` };
  },
});

export const discard = command({
  name: "worktree discard",
  summary: "End an agent or task, and drop its work until it is restored or pruned",
  args: ["TARGET"],
  options: YES,
  examples: ["orcr worktree discard fix -y"],
  async run({ client, options, args: [target = ""], json }) {
    if (await declines({ options, json }, () => `End ${target} and discard its work?`)) return declined("discarded");
    const result = await client.call("worktree.discard", { target });
    const { path, uuid } = result.worktree;
    return {
      result,
      text: `${path} discarded. Until it is pruned, this brings it back: orcr worktree restore ${uuid}`,
    };
  },
});

export const restore = command({
  name: "worktree restore",
  summary: "Bring back a discarded worktree",
  args: ["TARGET"],
  examples: ["orcr worktree restore fix"],
  async run({ client, args: [target = ""] }) {
    const result = await client.call("worktree.restore", { target });
    return { result, text: `${result.worktree.path} is back in ${result.worktree.folder}` };
  },
});
