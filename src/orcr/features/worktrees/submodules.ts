// The work that a worktree's submodules can hold, which its own status does not show.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { allEntriesIn, entryAt } from "../../permissions/sandbox/disk.js";
import { shellWord } from "../../system/executable.js";
import type { Checkout } from "./checkout.js";
import { agentsOwn } from "./made.js";
import type { PathStatus } from "./status.js";

/** Run in each submodule that is checked out. It names that one, or one inside it that is not and yet has files. */
const SUBMODULE_WORK = `
  git status --porcelain --ignore-submodules=none | grep -q . && echo "$displaypath"
  test -z "$(git rev-list -n 1 HEAD --branches --not --remotes --tags)" || echo "$displaypath"
  git -c core.quotePath=false ls-files --stage | grep ^160000 | cut -f 2- | while read -r inner; do
    test -e "$inner/.git" || test -z "$(find "./$inner" ! -type d 2>/dev/null | head -n 1)" || echo "$displaypath/$inner"
  done`;

const filesBelow = (folder: string, path: string): string[] =>
  allEntriesIn(join(folder, path)).flatMap((entry) =>
    entry.isDirectory() ? filesBelow(folder, `${path}/${entry.name}`) : `${path}/${entry.name}`,
  );

/** Whether any is checked out, and the files in the folders of those that are not, where git never looks. */
export async function readSubmodules(checkout: Checkout) {
  const { folder } = checkout.worktree;
  const links = (await checkout.git(["ls-files", "--stage", "-z"])).matchAll(/(?<=^|\0)160000 \S+ \d\t([^\0]*)/g);
  const paths = [...links].map(([, path = ""]) => path);
  const absent = paths.filter((path) => !existsSync(join(folder, path, ".git")));
  const unseen = absent
    .flatMap((path) => (entryAt(join(folder, path))?.isDirectory() ? filesBelow(folder, path) : []))
    .map((path): PathStatus => ({ path, kind: "ignored" }));
  return { anyCheckedOut: absent.length < paths.length, unseen };
}

/** Names a submodule that holds work. */
export async function submoduleWork(checkout: Checkout): Promise<string | undefined> {
  const { worktree } = checkout;
  const { anyCheckedOut, unseen } = await readSubmodules(checkout);
  const [stray] = agentsOwn(worktree, unseen);
  if (stray) return `${stray.path} is in a submodule that is not checked out. Move it, or delete it`;
  if (!anyCheckedOut) return undefined;
  const { code, output } = await checkout.run(
    `git submodule --quiet foreach --recursive ${shellWord(SUBMODULE_WORK)}`,
    { cwd: worktree.folder },
  );
  if (code !== 0) return `a repository inside it could not be checked (${output.trim()})`;
  return output ? `the submodule ${output.split("\n")[0]} has changes, or commits that are not pushed` : undefined;
}
