// Programs that make no file and run nothing that their arguments name. This only settles doubts about deny rules.
import { gitPartsOf, type Invocation, namesIn } from "./invocations.js";

const READERS = namesIn("cat head tail wc nl cut tr diff cmp jq grep egrep fgrep rg ls stat du file");
const GIT_READERS = namesIn("diff log show status blame grep ls-files ls-tree rev-parse rev-list merge-base shortlog");
/** The options with which one of them does either. */
const ACTIVE = /^(--(pre|hostname-bin|output|open-files-in-pager)(=|$)|-O)/;

export function isReader({ program, args }: Invocation): boolean {
  const reads = program === "git" ? GIT_READERS.has(gitPartsOf(args).verb?.text ?? "") : READERS.has(program);
  return reads && !args.some(({ text }) => ACTIVE.test(text));
}
