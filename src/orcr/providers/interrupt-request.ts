// In pi and OpenCode the key that interrupts only closes a dialog, if one is open. So orcr's plug-in stops the turn.
import { watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import { textIn } from "./text.js";

const FILE = "interrupt";

/** The request names its turn, so that it cannot stop a later one. */
export const requestInterrupt = (dir: string, turn: string): void => writeFileSync(join(dir, FILE), turn);

export const isInterruptRequested = (dir: string, turn: string): boolean => textIn(join(dir, FILE)) === turn;

/** Runs inside the program, and gives the function that stops watching. `check` may be called with nothing to do. */
export function watchInterrupts(dir: string, check: () => void): () => void {
  try {
    const watcher = watch(dir, { persistent: false }, (_event, name) => name === FILE && check());
    watcher.on("error", () => {});
    return () => watcher.close();
  } catch {
    // The system has no watches left. The key is still pressed.
    return () => {};
  }
}
