// Two things that no mount can stop: replacing a link, and making a new repository. Both are put right when a command
// ends. What it wrote is kept under another name, where nothing runs it.
import { readlinkSync, renameSync, symlinkSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { realPath } from "../../system/files.js";
import { attempt, entriesIn, entryAt, textAt } from "./disk.js";
import { readGitSettings } from "./repository.js";

/** What `git init`, `git clone` and ordinary use write. None of it names a program. */
const HARMLESS =
  /^(core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|sparsecheckout\w*)|extensions\.(objectformat|refstorage)|user\.(name|email)|init\.defaultbranch|commit\.gpgsign|remote\..+\.(url|fetch|tagopt|mirror)|branch\..+\.(remote|merge|rebase)|submodule\..+\.(url|active))$/;

function setAside(path: string): void {
  if (entryAt(path)) attempt(() => renameSync(path, `${path}.blocked-${Date.now()}`));
}

export function restoreLink(link: string, target: string): void {
  if (attempt(() => readlinkSync(link)) === target || realPath(dirname(link)) !== dirname(link)) return;
  setAside(link);
  attempt(() => symlinkSync(target, link));
}

/** The git folder that a `.git` or a `HEAD` stands for, if any. */
function gitFolderOf(marker: string): string | undefined {
  if (basename(marker) === "HEAD")
    return ["objects", "commondir"].some((name) => entryAt(join(dirname(marker), name))) ? dirname(marker) : undefined;
  return realPath(resolve(dirname(marker), textAt(marker)?.replace(/^gitdir: |\r?\n$/g, "") ?? marker));
}

/** Takes the hooks from a repository that has just appeared, and its configuration if that could run anything. */
export function disarmRepository(marker: string, isWritable: (path: string) => boolean): void {
  const folder = gitFolderOf(marker);
  // One that lies elsewhere is not the command's work.
  if (!folder || !isWritable(folder)) return;
  const config = join(folder, "config");
  const settings = entryAt(config)?.isFile() ? readGitSettings(folder, ["--file", config], {}) : undefined;
  if (!settings?.every(({ key }) => HARMLESS.test(key))) setAside(config);
  const hooks = join(folder, "hooks");
  if (entryAt(hooks)?.isSymbolicLink() || entriesIn(hooks).some(({ name }) => !name.endsWith(".sample")))
    setAside(hooks);
  setAside(join(folder, "commondir"));
}
