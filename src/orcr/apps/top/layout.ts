import type { Approval } from "../../contract/schemas/approval.js";
import { countsLine } from "../fleet/cells.js";
import type { Browser } from "./browser.js";
import { type Dialog, type Hint, hintLine } from "./dialogs.js";
import { draw, type StyledLine, spread, widthOf } from "./line.js";
import { panel, type Size } from "./panel.js";
import { headings, nameWidth, rowLine } from "./rows.js";

const SMALLEST: Size = { width: 30, height: 8 };
const SIDE_BY_SIDE_FROM = 140;
const PANEL_FROM_HEIGHT = 12;
const AIRY_FROM_HEIGHT = 28;

export interface Scene {
  browser: Browser;
  /** The one that the selected row is, or waits for. */
  approval?: Approval;
  preview: string;
  /** The panel has the whole screen. */
  zoomed: boolean;
  online: boolean;
  /** Why pooled agents may be missing. */
  warning?: string;
  hints: Hint[];
  notice?: StyledLine;
  dialog?: Dialog;
}

const WELCOME: StyledLine[] = [
  [],
  [["  No agents yet. Press c to start one, or run this in another terminal:"]],
  [],
  [['    orcr agent run --name hello -p "What does this project do?"', "accent"]],
];

function header({ browser, online }: Scene, width: number): StyledLine {
  const brand: StyledLine = [[" orcr ", "badge"], ["  "]];
  if (!online) return [...brand, ["The server is stopped. This is how things last stood.", "bad"]];
  const { counts } = browser.tree;
  const filter: StyledLine = browser.filter ? [[`/${browser.filter}  `, "key"]] : [];
  const wordy = [...brand, ...filter, ...countsLine(counts)];
  return widthOf(wordy) <= width + 2 ? wordy : [...brand, ...filter, ...countsLine(counts, false)];
}

function list({ browser }: Scene, { width, height }: Size): string[] {
  const all = browser.tree.rows;
  const { rows, top } = browser.window(height - 1);
  const names = nameWidth(all, width);
  const range: StyledLine =
    rows.length < all.length ? [[`${top + 1}-${top + rows.length} of ${all.length} `, "faint"]] : [];
  const lines = rows.map((row) => draw(rowLine(row, names), width, row === browser.selected));
  return padded([draw(spread(headings(names), range, width), width), ...lines], { width, height });
}

const padded = (rows: string[], { width, height }: Size) =>
  Array.from({ length: height }, (_, at) => rows[at] ?? " ".repeat(width));

function body(scene: Scene, { width, height }: Size): string[] {
  const { selected, filter, tree } = scene.browser;
  if (!selected) {
    const lines: StyledLine[] = filter ? [[], [["  Nothing matches. Press esc to see everything."]]] : WELCOME;
    return padded(
      lines.map((line) => draw(line, width)),
      { width, height },
    );
  }
  const drawPanel = (size: Size) =>
    panel(selected, scene.approval, scene.preview, size).map((line) => draw(line, size.width));
  if (scene.zoomed && height > 2) return drawPanel({ width, height });
  if (height < PANEL_FROM_HEIGHT) return list(scene, { width, height });
  if (width >= SIDE_BY_SIDE_FROM) {
    const left = Math.min(90, Math.floor(width * 0.53));
    const right = drawPanel({ width: width - left - 1, height });
    return list(scene, { width: left, height }).map((row, at) => `${row} ${right[at]}`);
  }
  const above = Math.min(Math.max(tree.rows.length + 1, Math.floor(height * 0.3)), Math.ceil(height * 0.6));
  return [...list(scene, { width, height: above }), ...drawPanel({ width, height: height - above })];
}

function footer({ hints, notice }: Scene, width: number): StyledLine {
  const always = hintLine([
    ["?", "keys"],
    ["q", "quit"],
  ]);
  return spread(notice ?? hintLine(hints), always, width);
}

/** The whole screen, a string for each row. */
export function layOut(scene: Scene, size: Size): string[] {
  const { width, height } = size;
  if (width < SMALLEST.width || height < SMALLEST.height)
    return padded([draw([["Too small for orcr top"]], width)], size);
  const foot = scene.dialog?.rows({ width, height: height - 1 }).slice(1 - height) ?? [
    draw(footer(scene, width), width),
  ];
  const airy = height - foot.length >= AIRY_FROM_HEIGHT;
  const warning: StyledLine = scene.warning ? [[` Pooled agents may be left out. ${scene.warning}`, "warn"]] : [];
  const hasSecondRow = airy || (scene.warning && height - foot.length > 2);
  const head = [header(scene, width), ...(hasSecondRow ? [warning] : [])].map((line) => draw(line, width));
  const room = height - head.length - foot.length;
  return [...head, ...(room > 0 ? body(scene, { width, height: room }) : []), ...foot];
}
