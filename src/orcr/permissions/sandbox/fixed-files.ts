// The files of a working tree that git cannot change from the sandbox. No git command here reads a working file, since
// that could run a filter outside the sandbox.
import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { itemsOf } from "../../system/git.js";
import type { Layout } from "./access.js";
import { attempt, entryAt, textAt, unique } from "./disk.js";
import { controlsToGuard } from "./guards.js";
import { layOut } from "./layout.js";
import { isPlaceholder } from "./placeholders.js";
import type { Policy } from "./policy.js";
import { type Repository, tryGit } from "./repository.js";

const MAX_HASHED = 200;
const MAX_BYTES = 2 ** 20;
const MAX_CHECKOUTS = 3;
const KEPT_CHECKS = 1000;

/** For each sandbox, the last checkout that was found to be whole. It keeps git from being started for each commit. */
const wholeCheckouts = new Map<string, string>();

/** Whether the disk has `blob` at `path`, if that can be told. A blob of zeros is no file. */
function holds(path: string, blob: string): boolean | undefined {
  const entry = entryAt(path);
  if (!entry || entry.isDirectory() || (/^0+$/.test(blob) && isPlaceholder(path))) return /^0+$/.test(blob);
  const bytes = entry.isFile() && entry.size <= MAX_BYTES ? attempt(() => readFileSync(path, "latin1")) : undefined;
  if (bytes === undefined) return undefined;
  const idOf = (text: string) =>
    hash(blob.length > 40 ? "sha256" : "sha1", Buffer.from(`blob ${text.length}\0${text}`, "latin1"));
  return idOf(bytes) === blob || idOf(bytes.replaceAll("\r\n", "\n")) === blob;
}

/** The lines of `HEAD`'s log in which a checkout moved it. With `-B` and the present branch, git calls that a reset. */
export function lastCheckouts(gitDir: string): RegExpExecArray[] {
  const log = textAt(join(gitDir, "logs/HEAD")) ?? "";
  return [...log.matchAll(/^([\da-f]+) (?!\1)[^\t\n]*\t(?:checkout:|branch: Reset) .*$/gm)].slice(-MAX_CHECKOUTS);
}

/** Names are as git gives them, from the top of the working tree. */
export class FixedFiles {
  #layout: Layout | undefined;

  constructor(
    private readonly policy: Policy,
    readonly repository: Repository,
  ) {}

  /** The items that git prints with `-z`, or nothing if it fails. */
  list(...args: string[]): string[] | undefined {
    const output = tryGit(this.repository.top, args);
    return output === undefined ? undefined : itemsOf(output);
  }

  among(names: string[]): string[] {
    return unique(names).filter((name) => this.#accessTo(name) !== "write");
  }

  /** Those with changes that are not committed. Git is told to pass over the hidden ones. */
  changed({ untracked = false } = {}): string[] {
    const isShown = (name: string) => this.#accessTo(name) === "read";
    const tracked = (this.list("ls-files", "-s", "-v", "-z") ?? []).flatMap((line) => {
      const [, blob = "", name] = /^H 100\d+ (\w+) \d\t(.*)$/s.exec(line) ?? [];
      return name && isShown(name) ? [{ blob, name, at: entryAt(this.#pathOf(name))?.ctimeMs ?? Date.now() }] : [];
    });
    const latest = tracked.sort((a, b) => b.at - a.at).slice(0, MAX_HASHED);
    return [
      ...latest.filter(({ blob, name }) => holds(this.#pathOf(name), blob) === false).map(({ name }) => name),
      ...(this.list("diff-index", "--cached", "--name-only", "-z", "HEAD", "--") ?? []),
      ...((untracked && this.list("ls-files", "--others", "--exclude-standard", "-z")) || []),
    ].filter(isShown);
  }

  /** Those that are still as they were before a checkout. Unlike git's other verbs, it moves `HEAD` all the same. */
  leftBehind(): string[] {
    const moves = lastCheckouts(this.repository.gitDir);
    const last = `${moves.at(-1)?.index} ${moves.at(-1)?.[0]}`;
    if (moves.length === 0 || wholeCheckouts.get(this.policy.dir) === last) return [];
    const names = unique(moves.map(([, from = ""]) => from)).flatMap((from) => {
      const raw = tryGit(this.repository.top, ["diff-tree", "-r", "-z", from, "HEAD", "--"]) ?? "";
      return [...raw.matchAll(/:(?!160)\d+ (?!160)\d+ (\w+) \w+ \w+\0([^\0]+)\0/g)]
        .filter(([, blob = "", name = ""]) => this.#accessTo(name) === "read" && holds(this.#pathOf(name), blob))
        .map(([, , name = ""]) => name);
    });
    if (wholeCheckouts.size >= KEPT_CHECKS) wholeCheckouts.clear();
    if (names.length === 0) wholeCheckouts.set(this.policy.dir, last);
    return unique(names);
  }

  #pathOf(name: string): string {
    return join(this.repository.top, name);
  }

  #accessTo(name: string) {
    this.#layout ??= layOut(this.policy, controlsToGuard(this.policy));
    return this.#layout.links.has(this.#pathOf(name)) ? "read" : this.#layout.at(this.#pathOf(name));
  }
}
