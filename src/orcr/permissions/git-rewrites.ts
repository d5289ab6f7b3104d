// Which files a git command would rewrite in the working tree, as far as its words tell.
import { isOption, optionsIn } from "./invocations.js";
import type { FixedFiles } from "./sandbox/fixed-files.js";

/** The options, of the verbs below, that take the next word as their value. */
const VALUED =
  /^(-[a-z]*[bBcCmFXx]|-s|--(onto|orphan|create|force-create|message|file|strategy(-option)?|exec|mainline))$/;
/** Their meaning depends on the verb: for these, they take no value. */
const BARE: Record<string, RegExp> = {
  checkout: /m$/,
  switch: /m$/,
  rebase: /m$/,
  "cherry-pick": /[sx]$/,
  revert: /s$/,
};
const UPSTREAM = "@{upstream}";

interface GitCall {
  has(...options: string[]): boolean;
  operands: string[];
  onto: string | undefined;
  /** It is given paths, after `--`. */
  hasPaths: boolean;
}

function callOf(verb: string, args: string[]): GitCall {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const own = args.slice(0, end).flatMap((text) => (text.startsWith("--onto=") ? ["--onto", text.slice(7)] : text));
  const takesValue = (text = "") => VALUED.test(text) && !BARE[verb]?.test(text);
  const options = new Set(optionsIn(own));
  return {
    has: (...names) => names.some((name) => options.has(name)),
    operands: own
      .filter((text, at) => !isOption(text) && !takesValue(own[at - 1]))
      .map((text) => (text === "-" ? "@{-1}" : text)),
    onto: own.find((text, at) => own[at - 1] === "--onto" && !isOption(text)),
    hasPaths: end < args.length - 1,
  };
}

const NAMES = ["--name-only", "--no-renames", "-z"];

const between = (tree: FixedFiles, ...revisions: string[]) =>
  tree.list("diff-tree", "-r", ...NAMES, ...revisions, "--");

const inCommits = (tree: FixedFiles, ...revisions: string[]) =>
  tree.list("log", "--format=", "--no-show-signature", "--no-merges", ...NAMES, ...revisions, "--") ?? [];

function switched({ operands: [target, ...paths], hasPaths }: GitCall, tree: FixedFiles): string[] {
  if (!target || hasPaths || paths.length > 0) return [];
  return between(tree, "HEAD", target) ?? between(tree, "HEAD", `origin/${target}`) ?? [];
}

function merged(tree: FixedFiles, other: string): string[] {
  const theirs = tree.among(between(tree, "--merge-base", "HEAD", other) ?? []);
  const differing = new Set(theirs.length > 0 ? between(tree, "HEAD", other) : []);
  return theirs.filter((name) => differing.has(name));
}

/** It checks out the new base, and then applies each commit again. */
function rebased(tree: FixedFiles, upstream: string, branch = "HEAD", onto = upstream): string[] {
  return [...(between(tree, "HEAD", onto) ?? []), ...inCommits(tree, `${upstream}..${branch}`)];
}

const isAhead = (tree: FixedFiles, upstream: string) =>
  tree.list("merge-base", "--is-ancestor", upstream, "HEAD") !== undefined;

const picked = ({ has, operands }: GitCall, tree: FixedFiles) =>
  has("--abort", "--skip") ? tree.changed() : operands.length > 0 ? inCommits(tree, "--no-walk", ...operands) : [];

const VERBS: Record<string, (call: GitCall, tree: FixedFiles) => string[]> = {
  checkout: switched,
  switch: switched,
  "cherry-pick": picked,
  revert: picked,
  reset: (call, tree) => [
    ...(call.has("--hard", "--merge", "--keep") ? switched(call, tree) : []),
    ...(call.has("--hard") ? tree.changed() : []),
  ],
  merge({ has, operands }, tree) {
    if (has("--abort", "--continue", "--quit")) return has("--abort") ? tree.changed() : [];
    return (operands.length > 0 ? operands : [UPSTREAM]).flatMap((other) => merged(tree, other));
  },
  rebase({ has, operands: [upstream = UPSTREAM, branch], onto }, tree) {
    if (has("--abort")) return between(tree, "HEAD", "ORIG_HEAD") ?? [];
    if (has("--continue", "--skip")) return inCommits(tree, "REBASE_HEAD..ORIG_HEAD");
    const mayStay = !branch && !onto && !has("-i", "--interactive", "-f", "--force-rebase", "--autosquash");
    if (has("--quit") || (mayStay && isAhead(tree, upstream))) return [];
    return rebased(tree, upstream, branch, onto);
  },
  // What the fetch will bring cannot be known, so this goes by the last one.
  pull({ has, operands: [remote, branch] }, tree) {
    const other = !branch ? UPSTREAM : remote === "." ? branch : `${remote}/${branch}`;
    return has("-r", "--rebase") && !isAhead(tree, other) ? rebased(tree, other) : merged(tree, other);
  },
  stash({ has, operands: [action = "push", entry], hasPaths }, tree) {
    if (action === "save" || (action === "push" && !entry && !hasPaths))
      return tree.changed({ untracked: has("-u", "--include-untracked") });
    // In a linked worktree, commands have a stash of their own, whose numbers are not the repository's.
    const { gitDir, common } = tree.repository;
    if (!/^(pop|apply)$/.test(action) || gitDir !== common) return [];
    const stash = /^\d*$/.test(entry ?? "") ? `stash@{${entry ?? 0}}` : `${entry}`;
    return between(tree, `${stash}^`, stash) ?? [];
  },
};

export const rewritesFiles = (verb: string): boolean => Object.hasOwn(VERBS, verb);

/** The protected files among them. */
export const rewrittenBy = (verb: string, args: string[], tree: FixedFiles): string[] =>
  tree.among(VERBS[verb]?.(callOf(verb, args), tree) ?? []);
