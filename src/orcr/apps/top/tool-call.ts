import { visibleWidth } from "@earendil-works/pi-tui";
import type { Approval } from "../../contract/schemas/approval.js";
import { exactly } from "../../contract/text.js";
import type { StyledLine } from "./line.js";

/** Breaks at the edge and not at spaces, so that every character shows. */
export function breakUp(text: string, width: number): string[] {
  const rows = [""];
  let used = 0;
  for (const character of text) {
    const cells = character < "\x7f" ? 1 : Math.max(1, visibleWidth(character));
    if (used + cells > width) {
      rows.push("");
      used = 0;
    }
    rows[rows.length - 1] += character;
    used += cells;
  }
  return rows;
}

/** A bar begins each line of the value, and an arrow each row that only carries a long line on. */
function field(name: string, value: unknown, width: number): StyledLine[] {
  const text = typeof value === "string" ? value : (JSON.stringify(value, null, 2) ?? "");
  const rows = exactly(text)
    .split("\n")
    .flatMap((line) =>
      breakUp(line, width - 2).map(
        (row, at): StyledLine => [
          [at === 0 ? "│ " : "↪ ", "warn"],
          [row, "bold"],
        ],
      ),
    );
  return [...breakUp(exactly(name), width).map((row): StyledLine => [[row, "faint"]]), ...rows];
}

const laidOut = new WeakMap<Approval, { width: number; lines: StyledLine[] }>();

/** The whole of the call that an approval is for, with nothing left out. */
export function toolCallLines(approval: Approval, width: number): StyledLine[] {
  const known = laidOut.get(approval);
  if (known?.width === width) return known.lines;
  const { input, targets } = approval;
  const named = typeof input === "object" && input !== null && !Array.isArray(input);
  const lines = Object.entries(named ? input : { input }).flatMap(([name, value]) => field(name, value, width));
  if (targets.length > 0) lines.unshift(...field("real target", targets.join("\n"), width));
  laidOut.set(approval, { width, lines });
  return lines;
}
