// `conflict-marker-size` can give markers any length, and may have changed since the merge, so it is not consulted.

import { orNone } from "../../system/git.js";
import type { Workbench } from "./workbench.js";

const GREP = ["--literal-pathspecs", "grep", "-azE", "--no-color", "--no-line-number", "--no-column", "^(<+|>+) "];
const FOUND = /([0-9a-f]+):([^\0]+)\0([^\n]*)\n/g;
const USUAL_SIZE = 7;

/** A short one counts only with its other half, since quotes and prompts start in the same way. */
function hasMarker(lines: string[]): boolean {
  const signs = new Set(lines.map((line) => line.slice(0, line.indexOf(" "))));
  return [...signs].some(
    (sign) => sign.length >= USUAL_SIZE || (sign[0] === "<" && signs.has(">".repeat(sign.length))),
  );
}

/** Those of `files` in which `commit` still has conflict markers. A line that the work started with is not one. */
export async function stillMarked(bench: Workbench, commit: string, files: string[]): Promise<string[]> {
  if (files.length === 0) return [];
  const { base } = bench.checkout.worktree;
  if (commit === base) return [];
  const found = (await bench.git([...GREP, commit, base, "--", ...files]).catch(orNone)) ?? "";
  const added = new Map<string, string[]>();
  for (const [, where, path = "", line = ""] of found.matchAll(FOUND)) {
    const lines = added.get(path) ?? [];
    added.set(path, lines);
    if (where === commit) lines.push(line);
    else if (lines.includes(line)) lines.splice(lines.indexOf(line), 1);
  }
  return [...added].flatMap(([path, lines]) => (hasMarker(lines) ? path : []));
}
