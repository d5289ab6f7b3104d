// Where a git repository keeps its parts, and which of them decide what a later git runs.
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import type { Env } from "../../contract/protocol.js";
import { type GitPlace, gitSync } from "../../system/git.js";
import { expandHome } from "../../system/home.js";
import { allEntriesIn, attempt, entryAt, foldersAbove, resolved, textAt, unique } from "./disk.js";
import { configHome, pathsNamedBy, userHome } from "./secrets.js";

export interface Repository {
  /** The top of the working tree. */
  top: string;
  /** This working tree's own git folder. */
  gitDir: string;
  /** The folder that all of the repository's working trees share. It differs from `gitDir` in a linked worktree. */
  common: string;
}

/** Not `resolve`, which would apply a `..` before the link in front of it. */
const fromFolder = (folder: string, path: string) => (isAbsolute(path) ? path : `${folder}/${path}`);

/** Where a `.git`, `gitdir` or `commondir` file leads. */
export const pathIn = (file: string) =>
  resolved(fromFolder(dirname(file), (textAt(resolved(file)) ?? ".").replace(/^gitdir: |[\r\n]+$|\0.*/gs, "")));

/** A `.git` file can name any repository, so it counts only if that repository names this folder in turn. */
export function repositoryAt(top: string): Repository | undefined {
  const marker = join(top, ".git");
  const entry = entryAt(marker);
  if (entry?.isDirectory()) return entryAt(join(marker, "HEAD")) && { top, gitDir: marker, common: marker };
  if (!entry?.isFile()) return undefined;
  const gitDir = pathIn(marker);
  if (basename(dirname(gitDir)) === "worktrees" && pathIn(join(gitDir, "gitdir")) === marker)
    return { top, gitDir, common: dirname(dirname(gitDir)) };
  const [, tree] = /^\s*worktree = (.+)$/m.exec(textAt(join(gitDir, "config")) ?? "") ?? [];
  return tree && resolve(gitDir, tree) === top ? { top, gitDir, common: gitDir } : undefined;
}

export function findRepository(folder: string): Repository | undefined {
  for (const top of [folder, ...foldersAbove(folder)]) {
    const repository = repositoryAt(top);
    if (repository) return repository;
  }
  return undefined;
}

/** What `git add` and `git commit` write. From a linked worktree that takes in no branch outside `orcr/`. */
export const writtenByCommits = ({ gitDir, common }: Repository): string[] =>
  gitDir === common
    ? [gitDir]
    : [
        gitDir,
        ...["objects", "refs/heads/orcr", "logs/refs/heads/orcr"].map((name) => join(common, name)),
        ...["lfs", "rr-cache"].map((name) => join(common, name)).filter(entryAt),
      ];

export const userGitFiles = (env: Env): string[] => [
  join(userHome(env), ".gitconfig"),
  join(configHome(env), "git/config"),
  ...pathsNamedBy(["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"], env),
];

export interface GitSetting {
  file: string;
  key: string;
  value: string;
}

/** A command can leave a pipe in place of one of git's files, so git gets little time. */
export const placeOfGit = (folder: string, env: Env = process.env): GitPlace => ({
  folder,
  // A command can set a repository up so that git, to fetch a missing object, runs a program.
  env: { ...env, PATH: process.env.PATH, GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "" },
  settings: ["safe.directory=*"],
  timeoutMs: 3000,
});

/** Gives nothing if git fails. */
export const tryGit = (folder: string, args: string[], env?: Env): string | undefined =>
  attempt(() => gitSync(placeOfGit(folder, env), args));

/** Reading settings runs nothing that they name. */
export function readGitSettings(cwd: string, options: string[], env: Env): GitSetting[] | undefined {
  const listing = tryGit(cwd, ["config", ...options, "--list", "--show-origin", "-z"], env);
  if (listing === undefined) return undefined;
  return [...listing.matchAll(/file:([^\0]*)\0([^\0\n]*)\n?([^\0]*)\0/g)].map(
    ([, file = "", key = "", value = ""]) => ({
      file: resolve(cwd, file),
      key,
      value,
    }),
  );
}

const KEPT_READINGS = 1000;
const readings = new Map<string, { files: string[]; stamp: string; named: string[] }>();
const stampOf = (files: string[]) => files.map((file) => entryAt(resolved(file))?.ctimeMs).join();

/** The files that the settings come from or may come from, and the hooks that they name. */
function namedBySettings({ top, gitDir, common }: Repository, env: Env): string[] {
  const own = [join(common, "config"), join(gitDir, "config.worktree"), ...userGitFiles(env)];
  const id = [top, ...own].join("\0");
  const known = readings.get(id);
  if (known && known.stamp === stampOf(known.files)) return known.named;
  const usual = readGitSettings(top, [], env) ?? [];
  // A command can damage `HEAD`, so that git does not know the repository for one.
  const isWhole = usual.some(({ file }) => file === own[0]);
  const settings = isWhole
    ? usual
    : own.flatMap((file) => (entryAt(file) && readGitSettings("/", ["--includes", "--file", file], env)) || []);
  const included = settings
    .filter(({ key }) => /^include(if\..*)?\.path$/.test(key))
    .map(({ file, value }) => resolve(dirname(file), expandHome(value, env)));
  const hooks = settings
    .filter(
      ({ key, value }) => (key === "core.hookspath" && value) || (key === "core.fsmonitor" && value.includes("/")),
    )
    .map(({ value }) => resolve(top, expandHome(value, env)));
  // An empty `config.worktree` comes and goes as a placeholder, and is no reason to read again.
  const files = unique([...own.filter((file) => file !== own[1]), ...settings.map(({ file }) => file), ...included]);
  if (readings.size >= KEPT_READINGS) readings.clear();
  readings.set(id, { files, stamp: stampOf(files), named: [...included, ...hooks] });
  return [...included, ...hooks];
}

/** The git folder that a `.git` or a `HEAD` stands for, and then the one that it shares, if it names another. */
export function gitFoldersOf(marker: string): string[] {
  const pointer = basename(marker) === ".git" ? textAt(resolved(marker)) : undefined;
  if (pointer?.startsWith("gitdir: ") === false) return [];
  const own = basename(marker) === "HEAD" ? dirname(marker) : pointer ? pathIn(marker) : resolved(marker);
  return unique([own, pathIn(join(own, "commondir"))]);
}

const indexes = new Map<string, { stamp: string; names: string[] }>();

/** The `.git` of each repository that a working tree's index names. `git status` enters these, wherever they are. */
export function submodulesOf(marker: string): string[] {
  const top = dirname(marker);
  const [gitDir = marker] = gitFoldersOf(marker);
  const parts = allEntriesIn(gitDir).filter(({ name }) => /^(index$|sharedindex\.)/.test(name));
  const stamp = stampOf(parts.map(({ name }) => join(gitDir, name)));
  if (indexes.get(gitDir)?.stamp !== stamp) {
    const listing = stamp && attempt(() => gitSync({ ...placeOfGit(top), gitDir }, ["ls-files", "-s", "-z"]));
    if (listing === undefined) return [];
    const names = [...listing.matchAll(/(?:^|\0)16\d{4} \w+ \d\t([^\0]+)/g)].map(([, name = ""]) => name);
    if (indexes.size >= KEPT_READINGS) indexes.clear();
    indexes.set(gitDir, { stamp, names });
  }
  return (indexes.get(gitDir)?.names ?? [])
    .map((name) => join(top, name, ".git"))
    .filter((inner) => entryAt(inner) && resolved(dirname(inner)) === dirname(inner));
}

export const controlsOfGitFolder = (folder: string): string[] =>
  ["config", "config.worktree", "commondir", "hooks", "modules"].map((name) => join(folder, name));

/** All that tells git, in this repository, which programs to run. Some of it need not exist yet. */
export function gitControls(repository: Repository, env: Env): string[] {
  const { top, gitDir, common } = repository;
  const own =
    gitDir === common
      ? [join(common, "worktrees")]
      : ["commondir", "gitdir", "config.worktree", "modules"].map((name) => join(gitDir, name));
  return [
    ...(gitDir === join(top, ".git") ? [] : [join(top, ".git")]),
    ...own,
    ...controlsOfGitFolder(common),
    ...namedBySettings(repository, env),
  ];
}
