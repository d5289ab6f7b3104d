// Turns the patterns of deny rules and `sandbox.hide` into the paths that they now match.
import { dirname, join, relative, resolve } from "node:path";
import picomatch from "picomatch";
import type { Env } from "../../contract/protocol.js";
import { isWithin } from "../../system/files.js";
import { expandHome } from "../../system/home.js";
import { resolved, unique } from "./disk.js";
import type { DeniedPath, Policy } from "./policy.js";
import type { Repository } from "./repository.js";
import { userHome } from "./secrets.js";
import { search } from "./walk.js";

const MAX_FOLDERS = 50_000;

/** An entry of `sandbox.hide` reads as a rule's `path` does: with no slash, it matches at any depth. */
function hiddenBy(pattern: string, cwd: string, env: Env): DeniedPath {
  const text = expandHome(pattern, env).replace(/(?<=.)\/+$/, "");
  const { base, glob } = text.includes("/")
    ? picomatch.scan(text, { unescape: true })
    : { base: "/", glob: `**/${text}` };
  return { access: "read", root: resolved(resolve(cwd, base)), glob };
}

const matcherOf = (globs: string[]) => picomatch(globs, { dot: true, nocase: true });

function matching({ root, glob }: DeniedPath): (path: string) => boolean {
  const matches = isWhole(glob) ? () => true : matcherOf([glob, `${glob}/**`]);
  return (path) => isWithin(root, path) && matches(relative(root, path));
}

/** For the read and edit tools: whether `sandbox.hide` covers a real path. */
export const isHiddenBy = (hide: string[], path: string, { cwd, env }: { cwd: string; env: Env }): boolean =>
  hide.some((pattern) => matching(hiddenBy(pattern, cwd, env))(path));

function patternsOf({ rules, folders: [cwd = "/"], places, mode }: Policy, access: DeniedPath["access"]): DeniedPath[] {
  const hidden = mode === "bypass" ? [] : rules.hide.map((pattern) => hiddenBy(pattern, cwd, places));
  return [...rules.denied, ...hidden].filter((pattern): pattern is DeniedPath => pattern.access === access);
}

/** The owner's patterns that reach into `folder` and forbid reading, and a test of a path that need not exist. */
export function readDenials(policy: Policy, folder: string) {
  const patterns = patternsOf(policy, "read").filter(({ root }) => isWithin(root, folder) || isWithin(folder, root));
  const tests = patterns.map(matching);
  return { patterns, covers: (path: string) => tests.some((test) => test(path)) };
}

const isWhole = (glob: string) => glob === "" || glob === "**";

/** One search of `folder` serves all the patterns that start from `root`. */
function find(root: string, globs: string[], folder: string, depth?: number): string[] {
  return search(JSON.stringify([root, globs, folder, depth]), () => {
    const test = matcherOf(globs);
    const isDeep = globs.some((glob) => glob.includes("**"));
    return {
      root: folder,
      matches: (path) => test(relative(root, path)),
      depth: depth ?? (isDeep ? undefined : Math.max(...globs.map((glob) => glob.split("/").length - 1))),
      maxFolders: MAX_FOLDERS,
      shutMatches: true,
    };
  });
}

/** A path that a pattern names outright is given even if it does not exist. */
export function deniedNow(policy: Policy, access: DeniedPath["access"], repository: Repository | undefined): string[] {
  const { folders, places } = policy;
  const [cwd = "/"] = folders;
  const patterns = patternsOf(policy, access);
  const projects = unique([...folders, ...(repository ? [repository.top, dirname(repository.common)] : [])]);
  const outermost = projects.filter((folder) => !projects.some((other) => other !== folder && isWithin(other, folder)));

  return unique(patterns.map(({ root }) => root)).flatMap((root) => {
    const globs = patterns.filter((pattern) => pattern.root === root).map(({ glob }) => glob);
    if (globs.some(isWhole)) return [resolved(root)];
    const floating = root === "/" ? globs.filter((glob) => glob.startsWith("**/")) : [];
    const rooted = globs.filter((glob) => !floating.includes(glob));
    // The whole disk cannot be searched, so "anywhere" is the agent's project and the top of the user's home.
    const anywhere =
      floating.length === 0
        ? []
        : [
            ...outermost.flatMap((folder) => find(root, floating, folder)),
            ...find(root, floating, userHome(places), 0),
          ];
    const named =
      access === "edit" ? floating.map((glob) => glob.slice(3)).filter((name) => !picomatch.scan(name).isGlob) : [];
    const below = rooted.length > 0 ? find(root, rooted, root) : [];
    return [...anywhere, ...named.map((name) => join(cwd, name)), ...below].map((path) => resolved(path));
  });
}
