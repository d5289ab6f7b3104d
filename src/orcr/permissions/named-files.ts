// The files that a command line names, looked up on the disk.
import { lstatSync, readdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import picomatch from "picomatch";
import { realPath } from "../system/files.js";
import { gitPartsOf, type Invocation, isOption, namesIn } from "./invocations.js";
import { isReader } from "./readers.js";
import { type Route, spellings } from "./route.js";
import type { ShellWord } from "./shell-words.js";

/**
 * `written` by a redirection; given whole to a program, and `opened` if it exists or `absent` if not; or only
 * `mentioned`, as within a longer text.
 */
export type FileUse = "written" | "opened" | "absent" | "mentioned";

/** How many names and entries of folders are looked at for one command line. */
const MAX_LOOKUPS = 30_000;
/** Matching takes the length of a name to the power of this. */
const MAX_WILDCARDS = 3;
const MAX_NAME = 1024;
/** These take a file's name and leave its content alone. */
const LOOKERS = namesIn("echo printf ls test [ stat cd pushd find du tree realpath readlink");
const GIT_LOOKERS = namesIn("check-ignore status ls-files");
const SEARCHERS = namesIn("grep egrep fgrep rg");
/** Options whose value is a pattern. */
const TAKES_PATTERN = /^(--(exclude|exclude-dir|include|glob|ignore)|-[eg])$/;
const WILDCARD = /[*?[{(]/;

const exists = (path: string) => {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
};

interface LookedUp {
  isThere: boolean;
  real: string;
  /** As it is written, and where it really is. */
  names: string[];
}

class Finder {
  readonly files = new Map<string, Set<FileUse>>();
  /** False once something has been left out as too costly. */
  complete = true;
  #lookups = 0;
  readonly #seen = new Set<string>();
  readonly #known = new Map<string, LookedUp>();

  add(word: ShellWord, folder: string, use: FileUse, { isInHistory = false, onlyReads = false } = {}): void {
    if (!this.#afford(1)) return;
    const key = `${use} ${isInHistory} ${onlyReads} ${word.expands} ${folder} ${word.text}`;
    if (!word.text || word.text.length > MAX_NAME || this.#seen.has(key)) return;
    this.#seen.add(key);
    for (const spelling of spellings(word, folder)) {
      const matches = (word.expands || isInHistory) && WILDCARD.test(word.text) ? this.#expand(spelling) : [];
      const hasMatch = matches.some(exists);
      for (const path of [spelling, ...matches]) {
        const { isThere, names } = this.#lookUp(path);
        const isMissing = use === "opened" && !isThere && !isInHistory;
        // A reader makes no file, and a wildcard that matches is not passed on.
        const how = !isMissing ? use : onlyReads || hasMatch ? "mentioned" : "absent";
        for (const file of names) this.files.set(file, (this.files.get(file) ?? new Set()).add(how));
      }
    }
  }

  /** Following a path that does not exist is slow, so its folder is followed instead, once for all that it holds. */
  #lookUp(path: string): LookedUp {
    let found = this.#known.get(path);
    if (found) return found;
    const isThere = exists(path);
    const [folder, name] = [dirname(path), basename(path)];
    const follows = isThere || path.length > MAX_NAME || folder === path || name === ".." || path.endsWith("/");
    const real = follows ? realPath(path) : join(this.#lookUp(folder).real, name);
    const written = resolve(path);
    found = { isThere, real, names: written === real ? [real] : [written, real] };
    this.#known.set(path, found);
    return found;
  }

  #expand(pattern: string): string[] {
    let found = ["/"];
    for (const segment of pattern.split("/").filter(Boolean)) {
      if ((segment.match(/[*{]/g)?.length ?? 0) > MAX_WILDCARDS || segment.includes("(")) {
        this.complete = false;
        return [];
      }
      // picomatch never returns from a pattern that ends in several backslashes.
      const matches = WILDCARD.test(segment) && picomatch(segment.replaceAll("\\", "?"), { nonegate: true });
      found = found.flatMap((folder) =>
        (matches ? this.#list(folder).filter((name) => matches(name)) : [segment]).map((name) => join(folder, name)),
      );
    }
    return found;
  }

  #list(folder: string): string[] {
    try {
      const names = this.#afford(1) ? readdirSync(folder) : [];
      return this.#afford(names.length) ? names : [];
    } catch {
      return [];
    }
  }

  #afford(lookups: number): boolean {
    this.#lookups += lookups;
    this.complete &&= this.#lookups <= MAX_LOOKUPS;
    return this.#lookups <= MAX_LOOKUPS;
  }
}

/** The arguments of a search that are patterns, though they may look like files. */
function patternsIn({ program, args }: Invocation): Set<ShellWord> {
  const values = args.filter((_, at) => TAKES_PATTERN.test(args[at - 1]?.text ?? ""));
  if (!SEARCHERS.has(program)) return new Set();
  const isGiven = args.some(({ text }) => /^(-[a-z]*[ef]|--(regexp|file))/i.test(text) && !/^-[EF]$/.test(text));
  const first = isGiven ? undefined : args.find(({ text }) => !isOption(text));
  return new Set(first && !first.expands ? [...values, first] : values);
}

/** Which files a command opens cannot be known, but these are the ones that it names. */
export function namedFiles(invocations: Invocation[], { folders }: Route): Pick<Finder, "files" | "complete"> {
  const finder = new Finder();
  for (const [index, invocation] of invocations.entries()) {
    const { program, words, args, attached, outputs } = invocation;
    const git = program === "git" ? gitPartsOf(args) : undefined;
    const looks = git ? GIT_LOOKERS.has(git.verb?.text ?? "") : LOOKERS.has(program);
    const how = {
      isInHistory: git !== undefined && !looks && git.verb?.text !== "commit",
      onlyReads: isReader(invocation),
    };
    const patterns = patternsIn(invocation);
    const [elsewhere] = git?.moves ?? [];
    const here = folders[index] ?? [];
    for (const folder of here) {
      for (const word of outputs) finder.add(word, folder, "written");
      for (const word of attached) finder.add(word, folder, words.length > 0 ? "opened" : "mentioned");
    }
    for (const folder of elsewhere ? here.flatMap((start) => spellings(elsewhere, start)) : here) {
      for (const word of args) {
        // Git reads `HEAD:.env` from its own store, where no sandbox hides it.
        const text =
          how.isInHistory && !/^:[!^(]|\s/.test(word.text) ? word.text.replace(/^[^-].*:|^:/, "") : word.text;
        finder.add({ ...word, text }, folder, looks || patterns.has(word) ? "mentioned" : "opened", how);
      }
      for (const { text, expands } of [...words, ...attached]) {
        for (const part of text.split(/[\s='"(){}:,@<>]+/)) finder.add({ text: part, expands }, folder, "mentioned");
      }
    }
  }
  return finder;
}
