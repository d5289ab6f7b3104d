// What a command may do with each part of the disk, for the disk as it now is. Both kinds of sandbox start from this.
import { mkdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { isWithin } from "../../system/files.js";
import { expandHome } from "../../system/home.js";
import { deniedNow } from "./denied.js";
import { attempt, entryAt, foldersAbove, resolved, unique } from "./disk.js";
import { isSettingsName, linksTo, PROJECT_SETTINGS, userControls, withInnerLinks } from "./never-written.js";
import { filesOf, type Policy } from "./policy.js";
import { findRepository, gitControls, type Repository, repositoryAt, writtenByCommits } from "./repository.js";
import { pathsNamedBy, secretsOf } from "./secrets.js";
import { boundSockets, socketFolders } from "./sockets.js";
import { search } from "./walk.js";

const MAX_FOLDERS = 3000;

/** A `blank` file reads as empty, since tools give up on a settings file that they cannot open. `closed` is an error. */
export type Access = "write" | "read" | "blank" | "closed";

export const isReadable = (access: Access): boolean => access === "write" || access === "read";

/** Each entry holds for all that lies under its path, until a deeper one says otherwise. */
export class Layout {
  readonly entries = new Map<string, Access>();
  /** Folders that must not be renamed, because that would move a guarded path from under its guard. */
  readonly pinned = new Set<string>();
  /** Links that lead to a guarded path and lie where a command can write. */
  readonly links = new Set<string>();

  constructor(
    readonly base: Access,
    readonly repository: Repository | undefined,
  ) {}

  at(path: string): Access {
    return this.entries.get(path) ?? (dirname(path) === path ? this.base : this.at(dirname(path)));
  }

  /** The entries that change anything, the shallowest first. */
  get changes(): [string, Access][] {
    return [...this.entries]
      .filter(([path, access]) => path === "/" || this.at(dirname(path)) !== access)
      .sort(([a], [b]) => a.length - b.length);
  }

  set(paths: string[], access: Access): void {
    for (const path of paths) this.entries.set(path, access);
  }

  /** Takes away a right at `path`, if it is there to take. */
  restrict(path: string, access: Access, pin = true): void {
    if (access === "read" ? this.at(path) !== "write" : !isReadable(this.at(path))) return;
    this.entries.set(path, access);
    if (pin) for (const folder of foldersAbove(path)) this.pinned.add(folder);
  }
}

/** The settings and repositories that lie anywhere in a folder. `HEAD` is how a bare repository shows. */
export const controlsWithin = (root: string): string[] =>
  search(`controls ${root}`, () => ({
    root,
    matches: (_path, name) => name === ".git" || name === "HEAD" || isSettingsName(name),
    maxFolders: MAX_FOLDERS,
  }));

/** The agent's folders and `sandbox.write`. One inside another is dropped: a command could make it a link to anywhere. */
export function writableRoots({ mode, folders, rules, places }: Policy): string[] {
  if (mode !== "ask") return [];
  const extra = rules.write.map((path) => resolve(folders[0] ?? "/", expandHome(path.replace(/\*\*$/, ""), places)));
  const all = [...folders, ...extra.map((path) => resolved(path))];
  const isSteerable = (path: string) => linksTo(path).some((link) => all.some((root) => isWithin(root, link)));
  return unique([...folders, ...extra.filter((path) => !isSteerable(path)).map((path) => resolved(path))]);
}

function grantWrites(layout: Layout, policy: Policy): void {
  const { repository } = layout;
  const git = repository && policy.mode === "ask" ? writtenByCommits(repository) : [];
  const paths = [...writableRoots(policy), ...git.filter((path) => resolved(path) === path)];
  for (const path of paths) if (!entryAt(path)) attempt(() => mkdirSync(path, { recursive: true }));
  layout.set(policy.folders, "read");
  layout.set(paths, "write");
  if (!repository) return;
  // A worktree inside orcr's home is readable whole, even to an agent that works in one of its subfolders.
  for (const path of [repository.top, repository.common])
    if (!layout.entries.has(path) && isWithin(join(policy.home, "worktrees"), path)) layout.set([path], "read");
}

function hideSecrets(layout: Layout, { home, places }: Policy): void {
  const { hidden, shared } = secretsOf(places);
  layout.set(hidden, "blank");
  layout.set([home], "blank");
  for (const path of shared) if (!layout.entries.has(path) && entryAt(path)) layout.set([path], "read");
  if (process.platform !== "linux") return;
  const folders = socketFolders(places);
  layout.set(folders, "blank");
  // Version managers put links to their programs there.
  for (const path of pathsNamedBy(["PATH"], places))
    if (folders.some((folder) => isWithin(folder, path)) && entryAt(path)) layout.set([path], "read");
}

function guardControls(layout: Layout, policy: Policy): void {
  const { places, folders, mode, state = [], protect = [] } = policy;
  const found = writableRoots(policy).flatMap((root) => controlsWithin(root));
  const nested = found.filter((path) => basename(path) === ".git").map((path) => repositoryAt(dirname(path)));
  const repositories = [...nested, layout.repository].filter((repository) => repository !== undefined);
  const [cwd = "/"] = folders;
  const isState = (path: string) => state.some((own) => isWithin(own, path));
  const controls = [
    ...found.filter((path) => isSettingsName(basename(path))),
    ...(mode === "ask" ? [...PROJECT_SETTINGS, ...(repositoryAt(cwd) ? [] : [".git"])] : []).map((name) =>
      join(cwd, name),
    ),
    ...repositories.flatMap((repository) => gitControls(repository, places)),
    ...userControls(places).filter((path) => !isState(path)),
    ...protect,
  ];
  for (const path of withInnerLinks(controls)) {
    const real = resolved(path);
    layout.restrict(real, "read");
    for (const link of real === path ? [] : linksTo(path))
      if (layout.at(dirname(link)) === "write") layout.links.add(link);
  }
  // History that is already packed cannot be lost from a worktree.
  const { gitDir, common } = layout.repository ?? {};
  if (common && gitDir !== common)
    for (const name of ["objects/pack", "objects/info"]) layout.restrict(join(common, name), "read");
}

function holdDenials(layout: Layout, policy: Policy): void {
  for (const [denied, access] of [
    ["edit", "read"],
    ["read", "closed"],
  ] as const) {
    for (const { path, fixed } of deniedNow(policy, denied, layout.repository)) {
      for (const inner of layout.entries.keys()) if (isWithin(path, inner)) layout.restrict(inner, access, false);
      layout.restrict(path, access, fixed);
    }
  }
}

export function layOut(policy: Policy): Layout {
  const { mode, folders, dir, places, state = [], login = [] } = policy;
  const moved = folders.find((folder) => resolved(folder) !== folder);
  if (moved) throw new Error(`The agent's folder ${moved} has been replaced by a link.`);
  const layout = new Layout(mode === "bypass" ? "write" : "read", findRepository(folders[0] ?? "/"));
  if (mode === "bypass") {
    holdDenials(layout, policy);
    return layout;
  }
  grantWrites(layout, policy);
  hideSecrets(layout, policy);
  for (const [paths, access] of [
    [login, "read"],
    [state, "write"],
  ] as const)
    layout.set(paths.map((path) => resolved(path)).filter(entryAt), access);
  guardControls(layout, policy);
  holdDenials(layout, policy);
  if (process.platform === "linux") for (const socket of boundSockets(places)) layout.restrict(socket, "closed", false);
  layout.set([filesOf(dir).tmp], "write");
  layout.set([filesOf(dir).door], "read");
  return layout;
}
