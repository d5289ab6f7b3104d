import { readFileSync } from "node:fs";
import { expect, onTestFinished } from "vitest";
import { eventually, type TestHome, TMUX } from "../support/home.js";
import { openViewer } from "./viewer.mjs";

/** `orcr top` at 80×24, started from a shell that has a line of history and outlives it. */
export async function openTop(home: TestHome, command = "orcr top") {
  const viewer = openViewer(TMUX, home.env, `echo earlier output; read go; ${command}; echo "exit $?"; read more`);
  onTestFinished(viewer.close);
  const shows = (text: string | RegExp) => eventually(() => expect(viewer.screen()).toMatch(text));
  const hides = (text: string | RegExp) => eventually(() => expect(viewer.screen()).not.toMatch(text));
  viewer.tmux("pipe-pane", `cat > ${viewer.folder}/bytes`);
  const written = () => readFileSync(`${viewer.folder}/bytes`, "utf8");
  /** For a notice, which leaves the screen by itself. */
  const hasShown = (text: string) => eventually(() => expect(written()).toContain(text));
  viewer.press("Enter");
  await shows("q quit");
  return { ...viewer, shows, hides, written, hasShown };
}
