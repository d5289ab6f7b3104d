// A layout as bubblewrap's mounts, for Linux.
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { ProcessId } from "../../system/processes.js";
import { type Access, isReadable, type Layout } from "./access.js";
import { entryAt, foldersAbove } from "./disk.js";
import { joining } from "./holder.js";
import { filesOf, type Policy } from "./policy.js";

const isRoot = () => process.getuid?.() === 0;

/** In a user namespace root cannot enter other users' private folders, so bubblewrap could mount nothing there. */
const isReachable = (path: string) =>
  foldersAbove(path).every((folder) => {
    const { uid = 0, gid = 0, mode = 0 } = entryAt(folder) ?? {};
    return uid === 0 || mode & (gid === process.getgid?.() ? 0o010 : 0o001);
  });

const canMount = (path: string, mode: Policy["mode"]) =>
  existsSync(path) && !(isRoot() && mode !== "bypass" && !isReachable(path));

/** Something else to show at `path` than what is there, as bubblewrap's options. */
export interface Cover {
  path: string;
  options: string[];
}

/**
 * A folder with a mount on it cannot be renamed, even when a later mount covers that one. Each pin is covered so, since
 * no file can be renamed across a mount that shows.
 */
function pinsOf(layout: Layout, { mode }: Policy): string[] {
  return [...layout.pinned]
    .filter((folder) => folder !== "/" && layout.at(folder) === "write" && layout.at(dirname(folder)) === "write")
    .filter((folder) => canMount(folder, mode))
    .sort((a, b) => b.length - a.length)
    .flatMap((folder) => [mode === "bypass" ? "--dev-bind" : "--ro-bind", folder, folder]);
}

/** Each mount comes after those on the folders above it. */
function mountsOf(layout: Layout, { dir, mode }: Policy, covers: Cover[]): string[] {
  const sealed: string[] = [];
  function optionsFor(path: string, access: Access): string[] {
    if (access === "write") return [mode === "bypass" ? "--dev-bind" : "--bind", path, path];
    if (access === "read") return ["--ro-bind", path, path];
    if (!isReadable(layout.at(dirname(path)))) return [];
    // Such a mount allows no devices, so opening this one fails, even for root.
    if (!entryAt(path)?.isDirectory())
      return ["--ro-bind", access === "blank" ? filesOf(dir).empty : "/dev/null", path];
    sealed.push("--remount-ro", path);
    return ["--tmpfs", path];
  }
  const mounts = layout.changes
    .filter(([path]) => !layout.sockets.has(path) && canMount(path, mode))
    .map(([path, access]) => ({ path, options: optionsFor(path, access) }));
  const shown = covers.filter(({ path }) => isReadable(layout.at(path)));
  const all = [...mounts, ...shown].sort((a, b) => a.path.length - b.path.length);
  return [...all.flatMap(({ options }) => options), ...sealed];
}

/** The program that enters the sandbox, and its options. With no `holder`, it keeps the machine's network and processes. */
export function bubblewrap(policy: Policy, layout: Layout, holder: ProcessId | undefined, covers: Cover[]) {
  const bwrap = policy.programs.bwrap ?? "bwrap";
  const mounts = [...pinsOf(layout, policy), ...mountsOf(layout, policy, covers)];
  if (!holder) {
    // Root keeps its powers, but for those that would undo a mount or reach round it.
    const powers = ["SYS_ADMIN", "SYS_PTRACE", "DAC_READ_SEARCH"].flatMap((name) => ["--cap-drop", `CAP_${name}`]);
    const user = isRoot() ? ["--cap-add", "ALL", ...powers] : ["--unshare-user"];
    return { argv: [bwrap], options: [...user, "--dev-bind", "/", "/", ...mounts], sockets: [], root: "" };
  }
  // A user namespace of its own keeps a command from reaching the holder's view of the disk through /proc.
  const confined = ["--unshare-user", "--cap-drop", "ALL", "--ro-bind", "/", "/"];
  return {
    argv: [...joining(policy, holder.pid, "--mount", "--net", "--pid", "--ipc"), bwrap],
    options: [...confined, ...mounts, "--ro-bind", "/proc", "/proc", "--dev", "/dev"],
    sockets: [...layout.sockets].filter((path) => !path.startsWith("/dev/") && canMount(path, policy.mode)),
    root: `/proc/${holder.pid}/root`,
  };
}
