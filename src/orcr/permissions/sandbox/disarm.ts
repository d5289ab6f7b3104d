// Two things that no mount can stop: replacing a link, and making a new repository. Both are put right when a command
// ends. What it wrote is kept under another name, where nothing runs it.
import { randomBytes } from "node:crypto";
import { constants, copyFileSync, readlinkSync, renameSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { realPath } from "../../system/files.js";
import { attempt, entriesIn, entryAt, unique } from "./disk.js";
import { pathIn, readGitSettings, tryGit } from "./repository.js";

/** What `git init`, `git clone` and ordinary use write. None of it names a program. */
const HARMLESS =
  /^(core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|sparsecheckout\w*)|extensions\.(objectformat|refstorage)|user\.(name|email)|init\.defaultbranch|commit\.gpgsign|remote\..+\.(url|fetch|tagopt|mirror)|branch\..+\.(remote|merge|rebase)|submodule\..+\.(url|active))$/;

/** With more risky settings than this, the whole file goes. */
const MAX_REMOVED = 20;

/** Not one that a command could take first. */
const asideName = (path: string) => `${path}.blocked-${randomBytes(4).toString("hex")}`;

/** The line that has git ignore what was set aside. */
export const SET_ASIDE_PATTERN = `*.blocked-${"[0-9a-f]".repeat(8)}`;

export function setAside(path: string): void {
  if (entryAt(path)) attempt(() => renameSync(path, asideName(path)));
}

export function restoreLink(link: string, target: string): void {
  if (attempt(() => readlinkSync(link)) === target || realPath(dirname(link)) !== dirname(link)) return;
  setAside(link);
  attempt(() => symlinkSync(target, link));
}

/** The git folder that a `.git` or a `HEAD` stands for. */
export function gitFolderOf(marker: string): string {
  if (basename(marker) === "HEAD") return dirname(marker);
  return entryAt(marker)?.isFile() ? pathIn(marker) : realPath(marker);
}

function disarmSettings(file: string): void {
  if (!entryAt(file)) return;
  const read = () => (entryAt(file)?.isFile() ? readGitSettings("/", ["--file", file], {}) : undefined);
  const risky = unique(read()?.map(({ key }) => key) ?? [""]).filter((key) => !HARMLESS.test(key));
  if (risky.length === 0) return;
  if (risky.length <= MAX_REMOVED && entryAt(file)?.isFile()) {
    attempt(() => copyFileSync(file, asideName(file), constants.COPYFILE_EXCL));
    for (const key of risky) tryGit("/", ["config", "--file", file, "--unset-all", key]);
  }
  if (!read()?.every(({ key }) => HARMLESS.test(key))) setAside(file);
}

/** Takes from a new repository its hooks, and the settings that could run a program. `isOpen`: a command could write it. */
export function disarmRepository(gitDir: string, isOpen: (folder: string) => boolean): void {
  const shared = entryAt(join(gitDir, "commondir")) ? [pathIn(join(gitDir, "commondir"))] : [];
  for (const folder of [gitDir, ...shared].filter(isOpen)) {
    for (const name of ["config", "config.worktree"]) disarmSettings(join(folder, name));
    const hooks = join(folder, "hooks");
    if (entryAt(hooks)?.isSymbolicLink() || entriesIn(hooks).some(({ name }) => !name.endsWith(".sample")))
      setAside(hooks);
  }
}
