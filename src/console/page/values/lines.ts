// Turns long text, a patch, or the two sides of an edit into lines to draw.
import { diffArrays } from "diff";

export interface TextLine {
  text: string;
  number?: number;
  change?: "added" | "removed";
  /** Where to start showing a long line, so that its change is in view. */
  from?: number;
  /** Never folded: a line outside a patch's hunks, such as a file's name or a command around the patch. */
  isOutside?: boolean;
}

const PATCH = /^(@@ -\d|\*\*\* Begin Patch$)/m;
const HUNK_START = /^(@@|\*\*\* (?!End Patch))/;
const HUNK_LINE = /^([ +\\-]|\r?$)/;
/** How many lines show before any is asked for. */
export const FIRST_LINES = 40;
const MAX_EDITS = 1000;
/** How many unchanged lines stay beside a change. */
const CONTEXT = 3;
const LONG_LINE = 400;
const LEAD_IN = 80;
const CHANGES: Record<string, TextLine["change"]> = { "+": "added", "-": "removed" };

export function linesOf(text: string): TextLine[] {
  const isPatch = PATCH.test(text);
  let isInHunk = false;
  return text.split("\n").map((line, index) => {
    const isBody = isInHunk && HUNK_LINE.test(line);
    isInHunk = isBody || (isPatch && HUNK_START.test(line));
    return { text: line, number: index + 1, change: isBody ? CHANGES[line.charAt(0)] : undefined, isOutside: !isBody };
  });
}

function sharedLength<T>(one: ArrayLike<T>, other: ArrayLike<T>): number {
  let length = 0;
  while (length < one.length && length < other.length && one[length] === other[length]) length++;
  return length;
}

/** Has each long line start a little before it differs from the line on the other side that is most like it. */
function aimAtChanges(removed: TextLine[], added: TextLine[], isPatch: boolean): void {
  const longOnes = (lines: TextLine[]) => lines.filter(({ text }) => text.length > LONG_LINE);
  // In a patch, the first character is the sign.
  const bodyOf = ({ text }: TextLine) => text.slice(isPatch ? 1 : 0);
  const unpaired = longOnes(added);
  for (const old of longOnes(removed)) {
    const shares = unpaired.slice(0, FIRST_LINES).map((fresh) => sharedLength(bodyOf(old), bodyOf(fresh)));
    const same = Math.max(0, ...shares);
    const [fresh] = same > LONG_LINE ? unpaired.splice(shares.indexOf(same), 1) : [];
    if (fresh) old.from = fresh.from = same - LEAD_IN;
  }
}

/** Every line of both sides. Sides too different to match quickly are given whole, from where they first differ. */
export function linesOfEdit(before: string, after: string): TextLine[] {
  const [old, fresh] = [before.split("\n"), after.split("\n")];
  const same = sharedLength(old, fresh);
  const parts = diffArrays(old, fresh, { maxEditLength: MAX_EDITS, timeout: 200 }) ?? [
    { value: old.slice(0, same), added: false, removed: false },
    { value: old.slice(same), added: false, removed: true },
    { value: fresh.slice(same), added: true, removed: false },
  ];
  return parts.flatMap(({ value, added, removed }) =>
    value.map((text): TextLine => ({ text, change: added ? "added" : removed ? "removed" : undefined })),
  );
}

/** Lines to draw, or unchanged ones to leave folded. */
export type LineOrFold = TextLine | TextLine[];

/** Folds what is far from any change, so that the changes come first. Without changes, nothing is folded. */
export function foldUnchanged(lines: TextLine[], isPatch: boolean): LineOrFold[] {
  if (!lines.some(({ change }) => change)) return lines;
  // What only looks like a patch may be a script, so it keeps all the lines that plain text would show.
  const staysWhole = isPatch && lines.length <= FIRST_LINES;
  const runs: TextLine[][] = [];
  for (const line of lines) {
    const last = runs.at(-1);
    if (last && last[0]?.change === line.change && !line.isOutside && !last[0]?.isOutside) last.push(line);
    else runs.push([line]);
  }
  return runs.flatMap((run, index): LineOrFold[] => {
    const next = runs[index + 1];
    if (run[0]?.change === "removed" && next?.[0]?.change === "added") aimAtChanges(run, next, isPatch);
    const [start, end] = [runs[index - 1]?.[0]?.change ? CONTEXT : 0, run.length - (next?.[0]?.change ? CONTEXT : 0)];
    if (staysWhole || run[0]?.change || end - start <= CONTEXT) return run;
    return [...run.slice(0, start), run.slice(start, end), ...run.slice(end)];
  });
}
