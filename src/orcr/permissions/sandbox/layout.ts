// Works out a sandbox's layout from its policy, for the disk as it now is.
import { existsSync, mkdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Env } from "../../contract/protocol.js";
import { isWithin } from "../../system/files.js";
import { expandHome } from "../../system/home.js";
import { isReadable, Layout } from "./access.js";
import { deniedNow } from "./denied.js";
import { attempt, entryAt, foldersAbove, isShut, resolved, unique } from "./disk.js";
import { guardedSettings, isRepositoryMarker, linksTo, userControls, withInnerLinks } from "./never-written.js";
import { filesOf, type Policy } from "./policy.js";
import {
  controlsOfGitFolder,
  findRepository,
  gitControls,
  gitFoldersOf,
  type Repository,
  repositoryAt,
  writtenByCommits,
} from "./repository.js";
import { pathsNamedBy, secretsOf } from "./secrets.js";
import { boundSockets, socketFolders } from "./sockets.js";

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

function hideSecrets(layout: Layout, { home, places, rules }: Policy): void {
  const { hidden, shared } = secretsOf(places, rules.logins);
  layout.set(hidden, "blank");
  layout.set([home], "blank");
  for (const path of shared) if (!layout.entries.has(path) && existsSync(path)) layout.set([path], "read");
  if (process.platform !== "linux") return;
  const folders = socketFolders(places);
  layout.set(folders, "blank");
  // Version managers put links to their programs there.
  for (const path of pathsNamedBy(["PATH"], places))
    if (folders.some((folder) => isWithin(folder, path)) && existsSync(path)) layout.set([path], "read");
}

function guard(layout: Layout, controls: string[]): void {
  for (const path of withInnerLinks(controls)) {
    const real = resolved(path);
    layout.restrict(real, "read");
    for (const link of real === path ? [] : linksTo(path))
      if (layout.at(dirname(link)) === "write") layout.links.add(link);
  }
}

function guardRepositories(layout: Layout, markers: string[], env: Env): void {
  const repositories = layout.repository ? [layout.repository] : [];
  for (const marker of markers) {
    const nested = basename(marker) === ".git" && repositoryAt(dirname(marker));
    if (nested && nested.top !== layout.repository?.top) repositories.push(nested);
    if (!nested && basename(marker) === ".git") guard(layout, [marker]);
    const unusual = gitFoldersOf(marker).filter(
      (folder) => !nested || ![nested.gitDir, nested.common].includes(folder),
    );
    guard(layout, unusual.flatMap(controlsOfGitFolder));
  }
  for (const repository of repositories) {
    // `modules` is guarded whole, and opened again for each submodule that is checked out.
    const holds = ({ gitDir }: Repository) =>
      isWithin(join(gitDir, "modules"), repository.gitDir) && layout.at(gitDir) === "write";
    if (repositories.some(holds)) layout.set([repository.gitDir], "write");
    guard(layout, gitControls(repository, env));
  }
  // History that is already packed cannot be lost from a worktree.
  const { gitDir, common } = layout.repository ?? {};
  if (common && gitDir !== common)
    for (const name of ["objects/pack", "objects/info"]) layout.restrict(join(common, name), "read");
}

function guardControls(layout: Layout, policy: Policy, found: string[]): void {
  const { places, folders, mode, state = [], protect = [] } = policy;
  const [cwd = "/"] = folders;
  const expected = mode === "ask" ? [...guardedSettings(places), ...(repositoryAt(cwd) ? [] : [".git"])] : [];
  guardRepositories(layout, found.filter(isRepositoryMarker), places);
  guard(layout, [
    ...found.filter((path) => !isRepositoryMarker(path)),
    ...expected.map((name) => join(cwd, name)),
    ...userControls(places).filter((path) => !state.some((own) => isWithin(own, path))),
    ...protect,
  ]);
}

function holdDenials(layout: Layout, policy: Policy): void {
  for (const [denied, access] of [
    ["edit", "read"],
    ["read", "closed"],
  ] as const) {
    for (const path of deniedNow(policy, denied, layout.repository)) {
      for (const inner of layout.entries.keys()) if (isWithin(path, inner)) layout.restrict(inner, access, false);
      layout.restrict(path, access);
    }
  }
}

/** Nothing can be mounted within a shut folder, and a command could open it again. So it is hidden whole. */
function closeShutFolders(layout: Layout): void {
  const restricted = layout.changes.filter(([, access]) => access !== "write");
  for (const folder of unique(restricted.flatMap(([path]) => foldersAbove(path))))
    if (isShut(entryAt(folder))) layout.restrict(folder, "closed");
}

/** `found` is the settings and repositories within the writable folders. */
export function layOut(policy: Policy, found: string[]): Layout {
  const { mode, folders, dir, places, state = [], login = [] } = policy;
  const moved = folders.find((folder) => resolved(folder) !== folder);
  if (moved) throw new Error(`The agent's folder ${moved} has been replaced by a link.`);
  const layout = new Layout(mode === "bypass" ? "write" : "read", findRepository(folders[0] ?? "/"));
  if (mode === "bypass") {
    holdDenials(layout, policy);
    closeShutFolders(layout);
    return layout;
  }
  grantWrites(layout, policy);
  hideSecrets(layout, policy);
  const ownSecrets = [...layout.entries.keys()].filter((path) => login.some((own) => isWithin(resolved(own), path)));
  for (const [paths, access] of [
    [[...login, ...ownSecrets], "read"],
    [state, "write"],
  ] as const)
    layout.set(paths.map((path) => resolved(path)).filter(entryAt), access);
  guardControls(layout, policy, found);
  holdDenials(layout, policy);
  closeShutFolders(layout);
  for (const socket of process.platform === "linux" ? boundSockets(places) : []) {
    if (isReadable(layout.at(socket))) layout.sockets.add(socket);
    layout.restrict(socket, "closed", false);
  }
  layout.set([filesOf(dir).tmp], "write");
  layout.set([filesOf(dir).door], "read");
  return layout;
}
