import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { entryAt, jsonAt, replaceFile } from "../../permissions/sandbox/disk.js";
import { blockerOf, isBelow } from "./paths.js";
import { copyTree } from "./shelf.js";

/** Set-up's changes to tracked files. A rebase needs them gone, and the check and the agent need them back. */
export class Overlay {
  readonly #list: string;

  constructor(
    private readonly folder: string,
    private readonly place: string,
  ) {
    this.#list = join(place, "paths.json");
  }

  /** A file with no copy is one that set-up deleted. The list comes last, so that it never names half of a copy. */
  async save(paths: string[]): Promise<void> {
    if (paths.length === 0 || existsSync(this.#list)) return;
    mkdirSync(this.place, { recursive: true });
    for (const [index, path] of paths.entries()) {
      if (entryAt(join(this.folder, path))) await copyTree(join(this.folder, path), join(this.place, `${index}`));
    }
    replaceFile(this.#list, JSON.stringify(paths));
  }

  /** Where the branch has `touched` a file, its version stays: set-up's was made from an older one. */
  async apply(touched = new Set<string>()): Promise<void> {
    for (const [index, path] of (jsonAt<string[]>(this.#list) ?? []).entries()) {
      const [copy, file] = [join(this.place, `${index}`), join(this.folder, path)];
      if (touched.has(path) || isBelow(path, touched) || blockerOf(this.folder, path)) continue;
      if (entryAt(file)?.isDirectory()) continue;
      rmSync(file, { force: true });
      if (entryAt(copy)) await copyTree(copy, file);
    }
  }
}
