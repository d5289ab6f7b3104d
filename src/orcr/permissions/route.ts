// The folders that a command line visits.
import { isAbsolute, resolve } from "node:path";
import { realPath } from "../system/files.js";
import { expandHome } from "../system/home.js";
import { type Invocation, isOption } from "./invocations.js";
import type { ShellWord } from "./shell-words.js";

/** Each `cd` that may have failed doubles the folders that are possible. */
const MAX_FOLDERS = 32;
const MAX_MOVES = 64;

/** Stands for the agent's temporary folder, which a command knows only by its variable. */
export const TEMPORARY = "/$TMPDIR";

/** Where a word may point. Another variable at its start is taken for the home or the folder, which it mostly is. */
export function spellings({ text, expands, variable }: ShellWord, folder: string): string[] {
  if (variable === "TMPDIR" && /^(\/|$)/.test(text) && !text.includes("..")) return [TEMPORARY + text];
  const home = expandHome("~", process.env);
  if (expands && /^(\/|$)/.test(text)) return [text || folder, folder + text, home + text];
  const spelt = expandHome(text, process.env);
  // Not `resolve`: `link/..` must be followed as the system would follow it.
  return [...new Set([spelt, text])].map((path) => (isAbsolute(path) ? path : `${folder}/${path}`));
}

/** Where git's `-C` options, each from the one before, may lead. */
export const foldersAfter = (moves: ShellWord[], folders: string[]): string[] =>
  moves
    .slice(0, MAX_MOVES)
    .reduce((here, move) => here.flatMap((folder) => spellings(move, folder)).slice(0, MAX_FOLDERS), folders);

export interface Route {
  /** For each invocation, the folders in which it may run. */
  folders: string[][];
  /** Every `cd` names its folder plainly. */
  certain: boolean;
  /** Every `cd` has been followed. */
  complete: boolean;
}

/** Follows `cd`. One that may have failed, or run in a subshell, leaves the earlier folders possible. */
export function routeOf(invocations: Invocation[], start: string): Route {
  const visited = new Set([start]);
  const route: Route = { folders: [], certain: true, complete: true };
  let here = [start];
  let moves = 0;
  for (const [index, { program, args, joinedBy }] of invocations.entries()) {
    if (!joinedBy) here = [...visited];
    route.folders.push(here);
    if (program !== "cd" && program !== "pushd" && program !== "popd") continue;
    route.complete &&= ++moves <= MAX_MOVES && visited.size < MAX_FOLDERS;
    route.certain &&= route.complete;
    if (!route.complete) continue;
    const [target = { text: "~", expands: false }] = args.filter(({ text }) => !isOption(text));
    const reached = here.flatMap((folder) => spellings(target, folder)).flatMap((to) => [resolve(to), realPath(to)]);
    const isPiped = joinedBy === "|" || invocations[index + 1]?.joinedBy === "|";
    here = [...new Set(isPiped ? [...here, ...reached] : reached)].slice(0, MAX_FOLDERS);
    for (const folder of here) visited.add(folder);
    const isPlain = program === "cd" && args.length === 1 && !target.expands && !/^([-+=]|~[^/])/.test(target.text);
    route.certain &&= isPlain && args[0] === target && here.length < MAX_FOLDERS;
  }
  return route;
}
