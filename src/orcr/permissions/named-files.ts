// The folders that a command line visits and the files that it names, looked up on the disk.
import { lstatSync, readdirSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import picomatch from "picomatch";
import { realPath } from "../system/files.js";
import { expandHome } from "../system/home.js";
import { type Invocation, isOption, namesIn } from "./invocations.js";
import type { ShellWord } from "./shell-words.js";

/**
 * `written` by a redirection; given whole to a program, and `opened` if it exists or `absent` if not; or only
 * `mentioned`, as within a longer text.
 */
export type FileUse = "written" | "opened" | "absent" | "mentioned";

const MAX_FOLDERS = 32;
const MAX_ENTRIES = 20_000;
const MAX_NAME = 1024;
/** These take a file's name and leave its content alone. */
const LOOKERS = namesIn("echo printf ls test [ stat cd pushd");
const WILDCARD = /[*?[{(]/;

const exists = (path: string) => {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
};

/** Where a word may point. A variable at its start is taken for the home or the folder, which it mostly is. */
function spellings({ text, expands }: ShellWord, folder: string): string[] {
  const home = expandHome("~", process.env);
  if (expands && /^(\/|$)/.test(text)) return [text || folder, folder + text, home + text];
  const spelt = expandHome(text, process.env);
  // Not `resolve`: `link/..` must be followed as the system would follow it.
  return [...new Set([spelt, text])].map((path) => (isAbsolute(path) ? path : `${folder}/${path}`));
}

export interface Route {
  /** For each invocation, the folders in which it may run. */
  folders: string[][];
  /** Every `cd` names its folder plainly. */
  certain: boolean;
}

/** Follows `cd`. One that may have failed, or run in a subshell, leaves the earlier folders possible. */
export function routeOf(invocations: Invocation[], start: string): Route {
  const visited = new Set([start]);
  const route: Route = { folders: [], certain: true };
  let here = [start];
  for (const [index, { program, args, joinedBy }] of invocations.entries()) {
    if (!joinedBy) here = [...visited];
    route.folders.push(here);
    if (program !== "cd" && program !== "pushd" && program !== "popd") continue;
    const [target = { text: "~", expands: false }] = args.filter(({ text }) => !isOption(text));
    const reached = here.flatMap((folder) => spellings(target, folder)).flatMap((to) => [resolve(to), realPath(to)]);
    const isPiped = joinedBy === "|" || invocations[index + 1]?.joinedBy === "|";
    here = [...new Set(isPiped ? [...here, ...reached] : reached)].slice(0, MAX_FOLDERS);
    for (const folder of here) if (visited.size < MAX_FOLDERS) visited.add(folder);
    const isPlain = program === "cd" && args.length === 1 && !target.expands && !/^([-+=]|~[^/])/.test(target.text);
    route.certain &&= isPlain && args[0] === target && visited.size < MAX_FOLDERS;
  }
  return route;
}

class Finder {
  readonly files = new Map<string, Set<FileUse>>();
  /** False once the wildcards have led through more entries than are worth reading. */
  complete = true;
  #entries = 0;
  readonly #seen = new Set<string>();

  add(word: ShellWord, folder: string, use: FileUse, isInHistory = false): void {
    const key = `${use} ${isInHistory} ${word.expands} ${folder} ${word.text}`;
    if (!word.text || word.text.length > MAX_NAME || this.#seen.has(key)) return;
    this.#seen.add(key);
    for (const spelling of spellings(word, folder)) {
      const matches = (word.expands || isInHistory) && WILDCARD.test(word.text) ? this.#expand(spelling) : [];
      for (const path of [spelling, ...matches]) {
        const isThere = exists(path);
        const how = use === "opened" && !isThere && !isInHistory ? "absent" : use;
        // A single name that is not there leads through no link.
        const real = isThere || word.text.includes("/") ? [realPath(path)] : [];
        for (const file of [resolve(path), ...real]) this.files.set(file, (this.files.get(file) ?? new Set()).add(how));
      }
    }
  }

  #expand(pattern: string): string[] {
    let found = ["/"];
    for (const segment of pattern.split("/").filter(Boolean)) {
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
      const names = this.complete ? readdirSync(folder) : [];
      this.#entries += names.length + 1;
      this.complete &&= this.#entries < MAX_ENTRIES;
      return names;
    } catch {
      return [];
    }
  }
}

/** Which files a command opens cannot be known, but these are the ones that it names. */
export function namedFiles(invocations: Invocation[], { folders }: Route): Pick<Finder, "files" | "complete"> {
  const finder = new Finder();
  for (const [index, { program, words, args, attached, outputs }] of invocations.entries()) {
    const isGit = program === "git" && !/^(commit|check-ignore)$/.test(args[0]?.text ?? "");
    const elsewhere = isGit && args[0]?.text === "-C" ? args[1] : undefined;
    const here = folders[index] ?? [];
    for (const folder of elsewhere ? here.flatMap((start) => spellings(elsewhere, start)) : here) {
      for (const word of outputs) finder.add(word, folder, "written");
      for (const word of attached) finder.add(word, folder, words.length > 0 ? "opened" : "mentioned");
      for (const word of args) {
        // Git reads `HEAD:.env` from its own store, where no sandbox hides it.
        const text = isGit && !/^:[!^(]|\s/.test(word.text) ? word.text.replace(/^[^-].*:|^:/, "") : word.text;
        finder.add({ ...word, text }, folder, LOOKERS.has(program) ? "mentioned" : "opened", isGit);
      }
      for (const { text, expands } of [...words, ...attached]) {
        for (const part of text.split(/[\s='"():,@<>]+/)) finder.add({ text: part, expands }, folder, "mentioned");
      }
    }
  }
  return finder;
}
