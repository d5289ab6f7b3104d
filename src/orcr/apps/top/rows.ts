// How one row of the tree is laid out.
import { formatDuration } from "../../../duration.js";
import { cellsOf, countsLine, nameOf } from "../fleet/cells.js";
import { hasEnded } from "../fleet/model.js";
import type { TreeRow } from "../fleet/tree.js";
import { fit, type StyledLine, type StyledText, widthOf } from "./line.js";

/** The width of the first column. It follows all the rows, so that scrolling does not move the others. */
export function nameWidth(rows: readonly TreeRow[], width: number): number {
  const longest = rows.reduce((most, row) => Math.max(most, row.guide.length + nameOf(row).length + 4), 18);
  return Math.min(longest, Math.floor(width * 0.4));
}

function columns(
  name: StyledLine,
  [status, age, provider]: [StyledText, string, string],
  note: StyledLine,
  width: number,
): StyledLine {
  const middle = [...fit([status], 9), [`${age.padStart(4)}  `, "faint"], ...fit([[provider]], 8)] as const;
  return [[" "], ...fit(name, width - 1), [" "], ...middle, [" "], ...note];
}

export const headings = (width: number): StyledLine =>
  columns([["NAME"]], [["STATUS"], "FOR", "AGENT"], [["DETAIL"]], width).map(([text]) => [text, "faint"]);

export function rowLine(row: TreeRow, width: number): StyledLine {
  const { look, status = "", since, provider = "", note } = cellsOf(row);
  const [mark, style] = look;
  const emphasis = hasEnded(row.item) ? "faint" : row.hasChildren ? "bold" : "plain";
  const name: StyledLine = [
    [row.guide, "faint"],
    [`${row.folded ? "▸" : mark} `, style],
    [nameOf(row), emphasis],
  ];
  const age = since ? formatDuration(Date.now() - Date.parse(since)) : "";
  const hidden = row.folded ? countsLine(row.below, false) : [];
  return columns(name, [[status, style], age, provider], widthOf(hidden) > 0 ? hidden : note, width);
}
