// Which entries of `projects` in the configuration apply to a folder. A worktree counts as its repository.
import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import type { Config } from "../system/config/schema.js";
import { isWithin, realPath } from "../system/files.js";
import { expandHome } from "../system/home.js";
import { mainTreeOf, notedOrigins } from "./origins.js";
import { foldersAbove } from "./sandbox/disk.js";

/** The folder that stands for `cwd`'s project where none is configured: its repository's, or else itself. */
export function projectFolderOf(cwd: string): string {
  const root = [cwd, ...foldersAbove(cwd)].find((folder) => existsSync(join(folder, ".git")));
  if (!root) return cwd;
  const first = notedOrigins(root).at(-1) ?? root;
  return mainTreeOf(first) ?? first;
}

/** Where a project's folder is for an agent in `cwd`: its copy in the agent's worktree first. Empty if it is not. */
export function placesOf(project: string, cwd: string): string[] {
  for (const root of [cwd, ...foldersAbove(cwd)]) {
    const origins = [...notedOrigins(root), mainTreeOf(root)];
    const origin = origins.find((tree) => tree && isWithin(project, join(tree, relative(root, cwd))));
    if (origin) return isWithin(origin, project) ? [join(root, relative(origin, project)), project] : [project];
  }
  return isWithin(project, cwd) ? [project] : [];
}

/** The projects that `cwd` lies in, from the outermost inwards. */
export const projectsOf = (projects: Config["projects"], cwd: string) =>
  Object.entries(projects)
    .map(([name, settings]) => ({ name, settings, folder: realPath(resolve(expandHome(name, process.env))) }))
    .map((project) => ({ ...project, folders: placesOf(project.folder, cwd) }))
    .filter(({ folders }) => folders.length > 0)
    .sort((a, b) => a.folder.length - b.folder.length);

/** A path as a pattern that matches nothing else. */
export const unglobbed = (path: string): string => path.replace(/[*?[\]{}()!+@|\\]/g, "\\$&");

const isRelative = (path: string) => !/^(\/|~(\/|$))/.test(path);

/** A pattern with no slash matches anywhere, and needs no folder. */
const anchored = (patterns: string[], folders: string[]) =>
  patterns.flatMap((pattern) =>
    isRelative(pattern) && /\/[^/]/.test(pattern)
      ? folders.map((folder) => `${unglobbed(folder)}/${pattern}`)
      : pattern,
  );

/** A link among a repository's files must not widen what is written. */
const unlinked = (path: string) => (realPath(path) === path ? [path] : []);

/** The general settings, with those of the folder's projects on top. What is hidden from those above it stays so. */
export function sandboxSettingsFor(config: Config, cwd: string, ancestors: string[] = []): Config["sandbox"] {
  const settingsIn = (folder: string) =>
    projectsOf(config.projects, folder).map(({ settings: { sandbox }, folders }) => ({
      ...sandbox,
      hide: anchored(sandbox.hide, folders),
      write: sandbox.write.flatMap((path) => (isRelative(path) ? unlinked(resolve(folders[0] ?? folder, path)) : path)),
    }));
  const layers = [{ ...config.sandbox, hide: anchored(config.sandbox.hide, [cwd, ...ancestors]) }, ...settingsIn(cwd)];
  const hiding = [...layers, ...ancestors.flatMap(settingsIn)];
  return {
    enabled: layers.findLast(({ enabled }) => enabled !== undefined)?.enabled ?? true,
    hide: [...new Set(hiding.flatMap(({ hide }) => hide))],
    hide_env: hiding.flatMap(({ hide_env }) => hide_env),
    pass_env: layers.flatMap(({ pass_env }) => pass_env),
    write: layers.flatMap(({ write }) => write),
    network: layers.flatMap(({ network }) => network),
  };
}
