// Two things that no mount can stop: replacing a link, and making a new repository. Both are put right when a command
// ends. What it wrote is kept under another name, where nothing runs it.
import { randomBytes } from "node:crypto";
import { constants, copyFileSync, readlinkSync, renameSync, symlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { realPath } from "../../system/files.js";
import { allEntriesIn, attempt, entryAt, textAt, unique, withRightsTo } from "./disk.js";
import { type GitSetting, readGitSettings, tryGit } from "./repository.js";

/** What `git init`, `git clone` and ordinary use write. None of it names a program. */
const HARMLESS = new RegExp(
  `^(${[
    "core.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks)",
    "core.(autocrlf|eol|safecrlf|quotepath|sparsecheckout(cone)?)|index.sparse|lfs.repositoryformatversion",
    "extensions.(objectformat|refstorage|worktreeconfig)|user.(name|email)|init.defaultbranch|commit.gpgsign",
    "pull.(rebase|ff)|push.(default|autosetupremote)|submodule.active|submodule.NAME.(url|active)",
    "remote.NAME.(url|fetch|tagopt|mirror)|branch.NAME.(remote|merge|rebase)",
  ]
    .join("|")
    .replaceAll(".", "\\.")
    .replaceAll("NAME", ".+")})$`,
);
/** With these, git fetches from the remote by itself whenever it misses an object. */
const PARTIAL_CLONE = /^remote\.(.+)\.(promisor|partialclonefilter)$/;

export interface Disarming {
  /** The working tree of the repository. */
  top: string;
  /** Whether a command could have written a path. */
  isOpen(path: string): boolean;
  /** Whether commands may reach an address. */
  isReachable(url: string): boolean;
}

/** With more risky settings than this, the whole file goes. */
const MAX_REMOVED = 20;

/** Not one that a command could take first. */
const asideName = (path: string) => `${path}.blocked-${randomBytes(4).toString("hex")}`;

/** The line that has git ignore what was set aside. */
export const SET_ASIDE_PATTERN = `*.blocked-${"[0-9a-f]".repeat(8)}`;

export function setAside(path: string): void {
  if (entryAt(path)) attempt(() => withRightsTo(dirname(path), () => renameSync(path, asideName(path))));
}

export function restoreLink(link: string, target: string): void {
  if (attempt(() => readlinkSync(link)) === target || realPath(dirname(link)) !== dirname(link)) return;
  setAside(link);
  attempt(() => symlinkSync(target, link));
}

function riskyKeys(settings: GitSetting[], { top, isReachable }: Disarming): string[] {
  function isHarmless({ file, key, value }: GitSetting): boolean {
    // A submodule's git folder names its working tree.
    if (key === "core.worktree") return /^(\.\.\/)*(?!.*\.\.)/.test(value) && resolve(dirname(file), value) === top;
    const [, remote] = PARTIAL_CLONE.exec(key) ?? [];
    const urls = remote ? settings.filter((other) => other.key === `remote.${remote}.url`) : [];
    return HARMLESS.test(key) || (urls.length > 0 && urls.every((url) => isReachable(url.value)));
  }
  return unique(settings.filter((setting) => !isHarmless(setting)).map(({ key }) => key));
}

const KEPT_TEXTS = 1000;
/** The text of each file when it was last found harmless, so that git is not started again to read it. */
const harmlessTexts = new Map<string, string | undefined>();

function disarmSettings(file: string, how: Disarming): void {
  const text = textAt(file);
  if (!entryAt(file) || (text !== undefined && harmlessTexts.get(file) === text)) return;
  function risksNow(): string[] | undefined {
    const settings = entryAt(file)?.isFile() ? readGitSettings("/", ["--file", file], {}) : undefined;
    return settings && riskyKeys(settings, how);
  }
  const risky = risksNow();
  if (harmlessTexts.size >= KEPT_TEXTS) harmlessTexts.clear();
  if (risky?.length === 0) return void harmlessTexts.set(file, text);
  if (risky && risky.length <= MAX_REMOVED) {
    attempt(() => copyFileSync(file, asideName(file), constants.COPYFILE_EXCL));
    for (const key of risky) tryGit("/", ["config", "--file", file, "--unset-all", key]);
  }
  if (risksNow()?.length !== 0) setAside(file);
}

/** Takes from a git folder the hooks, and the settings that could run a program, where a command could write them. */
export function disarmGitFolder(folder: string, how: Disarming): void {
  const hooks = join(folder, "hooks");
  for (const file of ["config", "config.worktree"].map((name) => join(folder, name)).filter(how.isOpen))
    withRightsTo(folder, () => disarmSettings(file, how));
  if (!how.isOpen(hooks)) return;
  if (entryAt(hooks)?.isSymbolicLink() || allEntriesIn(hooks).some(({ name }) => !name.endsWith(".sample")))
    setAside(hooks);
}
