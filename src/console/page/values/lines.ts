// Turns long text, a patch, or the two sides of an edit into lines to draw.
import { diffArrays } from "diff";

export interface Line {
  text: string;
  change?: "added" | "removed";
}

const PATCH = /^(@@ -\d|\*\*\* Begin Patch$)/m;
const MAX_EDITS = 1000;
const CHANGES: Record<string, Line["change"]> = { "+": "added", "-": "removed" };

export function linesOf(text: string): Line[] {
  const isPatch = PATCH.test(text);
  return text.split("\n").map((line) => ({ text: line, change: isPatch ? CHANGES[line.charAt(0)] : undefined }));
}

/** Every line of both sides. Sides too different to match quickly are given whole, one after the other. */
export function linesOfEdit(before: string, after: string): Line[] {
  const [old, fresh] = [before.split("\n"), after.split("\n")];
  const parts = diffArrays(old, fresh, { maxEditLength: MAX_EDITS, timeout: 200 }) ?? [
    { value: old, added: false, removed: true },
    { value: fresh, added: true, removed: false },
  ];
  return parts.flatMap(({ value, added, removed }) =>
    value.map((text): Line => ({ text, change: added ? "added" : removed ? "removed" : undefined })),
  );
}
