// Everything on the screen is built from spans, and `draw` is the only way from a span to the terminal.

import { truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { printable } from "../../contract/text.js";
import type { Style, StyledLine, StyledText } from "../fleet/cells.js";

export type { Style, StyledLine, StyledText };

const STYLES: Record<Style, string> = {
  plain: "",
  bold: "1",
  faint: "2",
  good: "32",
  warn: "33",
  bad: "31",
  accent: "36",
  loop: "35",
  key: "1;36",
  alert: "1;33",
  badge: "1;7;36",
};

const COLORS = !process.env.NO_COLOR;
// Both colors are set, so that it reads on a light terminal too.
const SELECTED = COLORS ? "48;5;237;97" : "7";

const oneLine = (text: string) => printable(text).replace(/[\t\n]/g, " ");

function cut(text: string, width: number): string {
  // No cell holds this many characters, and measuring a megabyte would stall the screen.
  const safe = oneLine(text.slice(0, width * 8 + 8));
  // The library ends a cut with a reset, which would end the selection's color too.
  return visibleWidth(safe) <= width ? safe : truncateToWidth(safe, width, "…").replaceAll("\x1b[0m", "");
}

export const widthOf = (line: StyledLine) => line.reduce((sum, [text]) => sum + visibleWidth(oneLine(text)), 0);

/** `line` cut or padded to exactly `width` cells, with no control character left in it. */
export function fit(line: StyledLine, width: number): StyledText[] {
  const spans: StyledText[] = [];
  let left = Math.max(0, width);
  for (const [text, style] of line) {
    if (left <= 0) break;
    const shown = cut(text, left);
    left -= visibleWidth(shown);
    spans.push([shown, style]);
  }
  return [...spans, [" ".repeat(Math.max(0, left))]];
}

export function draw(line: StyledLine, width: number, selected = false): string {
  const spans = fit(line, width).map(([text, style = "plain"]) => {
    const own = STYLES[style].split(";").filter((code) => code !== "" && (COLORS || code.length === 1));
    return `\x1b[${["0", ...(selected ? [SELECTED] : []), ...own].join(";")}m${text}`;
  });
  return `${spans.join("")}\x1b[0m`;
}

/** `right` is left out when there is no room for both. */
export function spread(left: StyledLine, right: StyledLine, width: number): StyledLine {
  const gap = width - widthOf(left) - widthOf(right);
  return gap > 0 ? [...left, [" ".repeat(gap)], ...right] : left;
}

const MAX_PROSE = 20_000;

/** Prose, wrapped at spaces. */
export const paragraph = (text: string, width: number, style?: Style): StyledLine[] =>
  wrapTextWithAnsi(printable(text.slice(0, MAX_PROSE)), Math.max(1, width)).map((row) => [[row, style]]);
