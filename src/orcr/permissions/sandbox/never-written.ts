// What later runs outside the sandbox by itself. Neither a command nor an edit tool changes it unasked.
import { readlinkSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import type { Env } from "../../contract/protocol.js";
import { findExecutable } from "../../system/executable.js";
import { isWithin } from "../../system/files.js";
import { attempt, entriesIn, entryAt, foldersAbove, resolved, unique } from "./disk.js";
import {
  controlsOfGitFolder,
  findRepository,
  gitControls,
  gitFoldersOf,
  submodulesOf,
  userGitFiles,
} from "./repository.js";
import { configHome, pathsNamedBy, programFolders, userHome } from "./secrets.js";
import { search } from "./walk.js";

/** What agent programs load from the folder that they start in. */
export const PROJECT_SETTINGS = [
  ...[".claude", ".mcp.json", ".codex", ".agents", ".opencode", "opencode.json", "opencode.jsonc"],
  ...[".pi", ".gemini", ".qwen"],
];
/**
 * The names in the working folder that get a placeholder. OpenCode's must be files, which every listing shows, so they
 * stand only where it is installed. Elsewhere such a file is set aside when its command ends.
 */
export function guardedSettings(env: Env): string[] {
  const hasOpenCode = findExecutable("opencode", env.PATH) || entryAt(join(configHome(env), "opencode"));
  return PROJECT_SETTINGS.filter((name) => name.startsWith(".") || hasOpenCode || process.platform !== "linux");
}

/** These matter only where something already points to them. */
const BY_CONVENTION = [".husky", ".githooks", ".gitconfig", ".claude.json", ".copilot", ".cursor", ".orcr"];

export const SHELL_FILES = [
  ...[".profile", ".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases"],
  ...[".zshenv", ".zprofile", ".zshrc", ".zlogin", ".zlogout"],
];

const NAMES = new Set([...PROJECT_SETTINGS, ...BY_CONVENTION, ...SHELL_FILES]);

/** Case is ignored, as macOS ignores it. */
export const isSettingsName = (name: string): boolean => NAMES.has(name.toLowerCase());

/** Copilot CLI keeps its own among files that are for agents to edit, such as workflows. They get no placeholder. */
const COPILOT_SETTINGS = ["hooks", "extensions", "copilot", "mcp.json", "lsp.json"].map((name) => `.github/${name}`);

export const isCopilotSettings = (path: string): boolean =>
  COPILOT_SETTINGS.some((name) => `/${path}/`.toLowerCase().includes(`/${name}/`));

export const isProgramSettings = (path: string): boolean =>
  PROJECT_SETTINGS.includes(basename(path)) || COPILOT_SETTINGS.some((name) => path.endsWith(`/${name}`));

const MAX_FOLDERS = 3000;

export const isRepositoryMarker = (path: string): boolean => /^(\.git|HEAD)$/.test(basename(path));

/** The settings and repositories that lie anywhere in a folder. `HEAD` is how a bare repository shows. */
const controlsWithin = (root: string): string[] =>
  search(`controls ${root}`, () => ({
    root,
    matches: (path, name) =>
      name === "HEAD"
        ? ["objects", "commondir"].some((other) => entryAt(join(dirname(path), other)))
        : name === ".git" || isSettingsName(name) || isProgramSettings(path),
    maxFolders: MAX_FOLDERS,
  }));

/**
 * Those of all the `roots`, with the repository that holds the first. A repository's submodules are listed after it is
 * given, so that it can first be disarmed.
 */
export function* controlsIn(roots: string[]): Generator<string> {
  const own = roots[0] && findRepository(roots[0]);
  const controls = new Set([...(own ? [join(own.top, ".git")] : []), ...roots.flatMap((root) => controlsWithin(root))]);
  for (const path of controls) {
    yield path;
    if (basename(path) === ".git") for (const inner of submodulesOf(path)) controls.add(inner);
  }
}

/** Whether writing `path` would make a git folder, or change what one runs. It need not be named `.git`. */
function isOfGitFolder(path: string, roots: string[]): boolean {
  const parts = [path, ...foldersAbove(path)].filter((part) =>
    /^(config(\.worktree)?|commondir|hooks|objects)$/i.test(basename(part)),
  );
  if (/^head$/i.test(basename(path)) || parts.some((part) => entryAt(join(dirname(part), "HEAD")))) return true;
  const markers = parts.length > 0 ? [...controlsIn(roots)].filter(isRepositoryMarker) : [];
  return markers
    .flatMap(gitFoldersOf)
    .flatMap(controlsOfGitFolder)
    .some((control) => isWithin(control, path));
}

/** The user's own start-up files and settings, whether or not they exist. */
export function userControls(env: Env): string[] {
  const home = userHome(env);
  const zsh = pathsNamedBy(["ZDOTDIR"], env).flatMap((folder) =>
    SHELL_FILES.filter((name) => name.startsWith(".z")).map((name) => join(folder, name)),
  );
  return [
    ...[...SHELL_FILES, ".bashrc.d", ".oh-my-zsh", ".tmux.conf", ".claude.json", ".ssh"].map((name) =>
      join(home, name),
    ),
    ...[".agents", ".opencode", ".pi", "Library/LaunchAgents"]
      .filter((name) => process.platform === "darwin" || name.startsWith("."))
      .map((name) => join(home, name)),
    ...["git", "fish", "opencode", "tmux", "herdr", "systemd", "autostart", "environment.d"].map((name) =>
      join(configHome(env), name),
    ),
    ...zsh,
    ...userGitFiles(env),
    ...programFolders(env),
    ...pathsNamedBy(["ENV", "BASH_ENV", "OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"], env),
  ];
}

const MAX_LINKS = 40;
const LONGEST_PATH = 4096;

/** Every link that is followed on the way to `path`. Whoever can replace one decides what `path` is. */
export function linksTo(path: string, left = MAX_LINKS): string[] {
  const link = [path, ...foldersAbove(path)].findLast((step) => entryAt(step)?.isSymbolicLink());
  const target = link && left > 0 && attempt(() => readlinkSync(link));
  return link && target ? [link, ...linksTo(resolve(dirname(link), target, relative(link, path)), left - 1)] : [];
}

/** With the links directly inside each folder: a hook is often a link to a script among the project's files. */
export const withInnerLinks = (paths: string[]): string[] =>
  unique(paths).flatMap((path) => [
    path,
    ...(entryAt(path) ? entriesIn(path) : [])
      .filter((entry) => entry.isSymbolicLink())
      .map(({ name }) => join(path, name)),
  ]);

/** For the edit tools: whether a real path is among those that links, git's settings or variables make one of these. */
export function isControlByReference(path: string, { folders, env }: { folders: string[]; env: Env }): boolean {
  if (isOfGitFolder(path.slice(0, LONGEST_PATH), folders)) return true;
  // An agent's folder may itself lie in such a place, as worktrees do in `.orcr`.
  const [folder = sep] = folders.filter((own) => isWithin(own, path)).sort((a, b) => b.length - a.length);
  const controls = unique([...folders, dirname(path.slice(0, LONGEST_PATH))]).flatMap((start) => {
    const repository = findRepository(start);
    const settings = unique([start, repository?.top ?? start]).flatMap((top) =>
      [...NAMES].map((name) => join(top, name)),
    );
    return [...settings.filter(entryAt), ...(repository ? gitControls(repository, env) : [])];
  });
  return withInnerLinks([...controls, ...userControls(env)])
    .map((control) => resolved(control))
    .some((control) => isWithin(control, path) && (control === folder || !isWithin(control, folder)));
}

/** An agent program's settings in `folder`, or above it and still below one of `roots`. A placeholder is not one. */
export function settingsBelow(roots: string[], folder: string): string | undefined {
  const between = [folder, ...foldersAbove(folder)].filter((step) => roots.some((root) => isWithin(root, step)));
  return between
    .filter((step) => step !== roots[0])
    .flatMap((step) => [...PROJECT_SETTINGS, ...COPILOT_SETTINGS].map((name) => join(step, name)))
    .find((path) => entryAt(path) && !(entryAt(path)?.isDirectory() && entriesIn(path).length === 0));
}
