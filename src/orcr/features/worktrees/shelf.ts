import { chmodSync, existsSync, mkdirSync, renameSync, rmdirSync } from "node:fs";
import { cp, mkdtemp } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import { errnoOf } from "../../contract/errors.js";
import { allEntriesIn, attempt, entryAt, withRightsTo } from "../../permissions/sandbox/disk.js";
import { bare, blockerOf } from "./paths.js";
import { removeTree } from "./places.js";

/** A folder may hold pipes and sockets, which cannot be copied. */
export const copyTree = (from: string, to: string) =>
  cp(from, to, {
    recursive: true,
    verbatimSymlinks: true,
    filter: (path) => !entryAt(path)?.isFIFO() && !entryAt(path)?.isSocket(),
  });

/** A new folder, so that no link that the agent made can lead what is kept elsewhere. */
export function folderToKeep(dataDir: string, prefix: string): Promise<string> {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  return mkdtemp(join(dataDir, prefix));
}

/** Some tools leave folders that cannot be written, and a folder must be to change its parent. */
function move(from: string, to: string): void {
  const entry = entryAt(from);
  const isLocked = entry?.isDirectory() && !(entry.mode & 0o200);
  withRightsTo(dirname(from), () => {
    if (entry && isLocked) chmodSync(from, entry.mode | 0o200);
    withRightsTo(dirname(to), () => renameSync(from, to));
  });
  if (entry && isLocked) chmodSync(to, entry.mode);
}

/**
 * Holds files that no commit has while a landing works in their folder. Each lies under its own path, so what is on the
 * shelf is the whole record, and a new server can put it back.
 */
export class Shelf {
  #moves = 0;

  constructor(
    private readonly folder: string,
    private readonly place: string,
  ) {}

  async take(paths: string[]): Promise<void> {
    for (const path of paths.map(bare)) {
      const [from, to] = [join(this.folder, path), join(this.place, path)];
      if (!entryAt(from) || blockerOf(this.folder, path)) continue;
      mkdirSync(dirname(to), { recursive: true });
      await this.#move(from, to);
    }
  }

  /** Without `replace`, a file whose place has been taken stays on the shelf. It follows no link. */
  async putBack({ replace }: { replace: boolean }, within = ""): Promise<void> {
    const entries = allEntriesIn(join(this.place, within));
    for (const entry of entries) {
      const path = join(within, entry.name);
      const to = join(this.folder, path);
      const there = entryAt(to);
      if (entry.isDirectory() && there?.isDirectory()) await this.putBack({ replace }, path);
      else if (!there || replace) {
        if (there) await removeTree(to);
        await this.#move(join(this.place, path), to);
      }
    }
    if (entries.length > 0) attempt(() => rmdirSync(join(this.place, within)));
  }

  /** Moves what is left to a new folder in the agent's data folder. */
  async keepIn(dataDir: string): Promise<void> {
    if (!existsSync(this.place)) return;
    const kept = await folderToKeep(dataDir, "ignored-");
    try {
      renameSync(this.place, kept);
    } catch (error) {
      if (errnoOf(error) !== "EXDEV") throw error;
      await copyTree(this.place, kept);
    }
  }

  /** There may be thousands, and the server must go on answering. */
  async #move(from: string, to: string): Promise<void> {
    move(from, to);
    if (++this.#moves % 200 === 0) await breathe();
  }
}
