// What a command may do with each part of the disk. Both kinds of sandbox are made from this.
import { dirname } from "node:path";
import { foldersAbove } from "./disk.js";
import type { Repository } from "./repository.js";

/** A `blank` file reads as empty, since tools give up on a settings file that they cannot open. `closed` is an error. */
export type Access = "write" | "read" | "blank" | "closed";

export const isReadable = (access: Access): boolean => access === "write" || access === "read";

/** Whether commands can write at each path, and under it until a deeper one says otherwise. */
export type Openings = Record<string, boolean>;

export const isOpenAt = (openings: Openings, path: string): boolean =>
  openings[path] ?? (dirname(path) !== path && isOpenAt(openings, dirname(path)));

/** Each entry holds for all that lies under its path, until a deeper one says otherwise. */
export class Layout {
  readonly entries = new Map<string, Access>();
  /** Folders that must not be renamed, because that would move a guarded path from where the next plan looks for it. */
  readonly pinned = new Set<string>();
  /** Links that lead to a guarded path and lie where a command can write. */
  readonly links = new Set<string>();
  /** The closed paths that are other programs' sockets. They come and go at any moment. */
  readonly sockets = new Set<string>();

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

  /** What is writable by this layout, or by `earlier` ones whose commands may still run. */
  openings(earlier: Openings = {}): Openings {
    const isOpen = (path: string) => this.at(path) === "write";
    const edges = [...this.entries.keys()].filter((path) => isOpen(path) || isOpen(dirname(path)));
    const paths = [...edges, ...Object.keys(earlier)];
    return Object.fromEntries(paths.map((path) => [path, isOpen(path) || isOpenAt(earlier, path)]));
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
