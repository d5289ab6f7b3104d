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

function mountsOf(layout: Layout, { dir, mode }: Policy): string[] {
  const pins = [...layout.pinned]
    .filter((folder) => folder !== "/" && layout.at(folder) === "write" && layout.at(dirname(folder)) === "write")
    .map((folder): [string, Access] => [folder, "write"]);
  const sealed: string[] = [];
  const mounts = [...layout.changes, ...pins]
    .sort(([a], [b]) => a.length - b.length)
    .flatMap(([path, access]) => {
      const entry = entryAt(path);
      if (!entry || !existsSync(path) || (isRoot() && mode !== "bypass" && !isReachable(path))) return [];
      if (access === "write") return [mode === "bypass" ? "--dev-bind" : "--bind", path, path];
      if (access === "read") return ["--ro-bind", path, path];
      if (!isReadable(layout.at(dirname(path)))) return [];
      // Such a mount allows no devices, so opening this one fails, even for root.
      if (!entry.isDirectory()) return ["--ro-bind", access === "blank" ? filesOf(dir).empty : "/dev/null", path];
      sealed.push("--remount-ro", path);
      return ["--tmpfs", path];
    });
  return [...mounts, ...sealed];
}

/**
 * The program that enters the sandbox, and bubblewrap's options. `exclude` is git's list of ignored paths, if it is to
 * be replaced. With no `holder`, the command keeps the machine's network and processes.
 */
export function bubblewrap(policy: Policy, layout: Layout, holder?: ProcessId, exclude?: string) {
  const bwrap = policy.programs.bwrap ?? "bwrap";
  const mounts = [...mountsOf(layout, policy), ...(exclude ? ["--ro-bind", filesOf(policy.dir).exclude, exclude] : [])];
  if (!holder) {
    // Root keeps its powers, but for those that would undo a mount or reach round it.
    const powers = ["SYS_ADMIN", "SYS_PTRACE", "DAC_READ_SEARCH"].flatMap((name) => ["--cap-drop", `CAP_${name}`]);
    const user = isRoot() ? ["--cap-add", "ALL", ...powers] : ["--unshare-user"];
    return { argv: [bwrap], options: [...user, "--dev-bind", "/", "/", ...mounts] };
  }
  // A user namespace of its own keeps a command from reaching the holder's view of the disk through /proc.
  const confined = ["--unshare-user", "--cap-drop", "ALL", "--ro-bind", "/", "/"];
  return {
    argv: [...joining(policy, holder.pid, "--mount", "--net", "--pid", "--ipc"), bwrap],
    options: [...confined, ...mounts, "--ro-bind", "/proc", "/proc", "--dev", "/dev"],
  };
}
