// A dialog takes every key while it is open. It acts on what it was opened for, wherever the selection goes meanwhile.

import { Editor, type TUI } from "@earendil-works/pi-tui";
import type { Approval } from "../../contract/schemas/approval.js";
import { draw, type StyledLine } from "./line.js";
import { approvalBody, approvalTitle, box, inside, type Size } from "./panel.js";

export interface Dialog {
  /** The rows at the foot of the screen, at most `size.height`. */
  rows(size: Size): string[];
  /** Says whether the dialog is finished. */
  onKey(key: string | undefined, bytes: string): boolean;
}

export type Hint = readonly [key: string, does: string];

export const hintLine = (hints: readonly Hint[]): StyledLine =>
  hints.flatMap(
    ([key, does]): StyledLine => [
      [` ${key} `, "key"],
      [`${does} `, "faint"],
    ],
  );

const CANCEL: Hint = ["esc", "cancel"];

/** The new position, for a key that moves through a list. */
export function moved(key: string | undefined, from: number, page: number, last: number): number | undefined {
  const steps: Record<string, number> = {
    up: -1,
    k: -1,
    down: 1,
    j: 1,
    pageUp: -page,
    pageDown: page,
    home: -from,
    end: last,
  };
  const step = steps[key ?? ""];
  return step === undefined ? undefined : Math.max(0, Math.min(from + step, last));
}

export const confirmDialog = (question: string, onYes: () => void): Dialog => ({
  rows: ({ width }) => [draw([[` ${question}`, "alert"]], width), draw(hintLine([["y", "yes"], CANCEL]), width)],
  onKey(key) {
    if (key === "y") onYes();
    return true;
  },
});

export function textDialog(title: string, verb: string, onSubmit: (text: string) => void, initial = ""): Dialog {
  // The editor wants only these two things of a screen, and the theme of a list that it never shows here.
  const screen = { terminal: process.stdout, requestRender() {} } as unknown as TUI;
  const theme = { borderColor: (rule: string) => `\x1b[2m${rule}\x1b[0m` } as ConstructorParameters<typeof Editor>[1];
  const editor = new Editor(screen, theme, { paddingX: 1 });
  let done = false;
  editor.setText(initial);
  editor.onSubmit = (text) => {
    done = true;
    onSubmit(text);
  };
  return {
    rows: ({ width }) => [
      draw([[` ${title}`, "bold"]], width),
      ...editor.render(width),
      draw(hintLine([["enter", verb], CANCEL]), width),
    ],
    onKey(key, bytes) {
      if (key === "escape") return true;
      editor.handleInput(bytes);
      return done;
    },
  };
}

type PagerChoice = [key: string, does: string, action: () => void];

interface Pager {
  title: StyledLine;
  body(width: number): StyledLine[];
  /** They are offered once the last row has been on the screen. */
  choices?: PagerChoice[];
}

export function pagerDialog({ title, body, choices = [] }: Pager): Dialog {
  let [top, page, last] = [0, 1, 0];
  let endSeen = false;
  return {
    rows(whole) {
      const size = { ...whole, height: whole.height - 1 };
      const lines = body(inside(size).width);
      page = inside(size).height;
      last = Math.max(0, lines.length - page);
      top = Math.min(top, last);
      endSeen ||= top === last;
      const scroll: Hint[] = last > 0 ? [["↑↓ pgup pgdn end", `scroll (${last - top} rows below)`]] : [];
      const yes = endSeen ? choices.map(([key, does]): Hint => [key, does]) : [];
      const frame = box(title, lines.slice(top, top + page), size, choices.length > 0 ? "warn" : "faint");
      return [...frame, hintLine([...yes, ...scroll, ["esc", "back"]])].map((line) => draw(line, size.width));
    },
    onKey(key) {
      top = moved(key === "space" ? "pageDown" : key, top, page, last) ?? top;
      const chosen = endSeen && choices.find(([offered]) => offered === key);
      if (!chosen) return ["escape", "q", "n", "?"].includes(key ?? "");
      chosen[2]();
      return true;
    },
  };
}

export const reviewDialog = (approval: Approval, choices: PagerChoice[]): Dialog =>
  pagerDialog({
    title: approvalTitle(approval),
    body: (width) => approvalBody(approval, width),
    choices,
  });
