// `git add -A` sweeps up what set-up changed, such as a lock file, and that is no part of the agent's work.

import { orNone } from "../../system/git.js";
import type { Checkout } from "./checkout.js";
import { repositoryOf } from "./places.js";
import { startOfWork } from "./start.js";
import type { PathStatus } from "./status.js";

/** The old mode, the old object and the path. */
const RAW_CHANGE = /:(\d+) \d+ (\w+) \w+ \w+\0([^\0]+)\0/g;

interface Index {
  checkout: Checkout;
  git(args: string[], input?: string): Promise<string>;
  commit(parents: string[], message: string): Promise<string>;
}

interface Draft {
  setUp: PathStatus[];
  /** The worktree's status. */
  entries: PathStatus[];
  /** The agent's `HEAD`, and what it is merging. */
  parents: string[];
  message: string;
}

/** Takes set-up's changes out of the index, and gives the commit to use in place of `commit`. */
export async function withoutSetUp(index: Index, commit: string, { setUp, entries, parents, message }: Draft) {
  const { worktree, env } = index.checkout;
  const kinds = new Map(entries.map(({ path, kind }) => [path, kind]));
  const swept = new Set(setUp.flatMap(({ path }) => (!kinds.has(path) || kinds.get(path) === "staged" ? path : [])));
  if (swept.size === 0) return { commit, mustSquash: false };
  const start = await startOfWork(repositoryOf(worktree, env), worktree, commit);
  const changes = await index.git(["diff-index", "--cached", "--raw", "-z", "--no-renames", "--no-abbrev", start]);
  const undone = [...changes.matchAll(RAW_CHANGE)].flatMap(([, mode, object, path = ""]) =>
    swept.has(path) ? { path, line: `${mode} ${object}\t${path}\0` } : [],
  );
  if (undone.length === 0) return { commit, mustSquash: false };
  await index.git(["update-index", "-z", "--index-info"], undone.map(({ line }) => line).join(""));
  const [head = "", ...merged] = parents;
  const isAsHead = (await index.git(["diff-index", "--cached", "--quiet", head]).catch(orNone)) !== undefined;
  return {
    commit: isAsHead && merged.length === 0 ? head : await index.commit(parents, message),
    // A commit of the agent's that has them would take them into the branch's history.
    mustSquash: undone.some(({ path }) => !kinds.has(path)),
  };
}
