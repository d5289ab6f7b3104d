import { sleep } from "../../system/timers.js";
import { type Key, TerminalError } from "../terminal.js";
import type { OwnPane } from "./panes.js";
import { callHerdr } from "./wire.js";

/** The pause that herdr itself leaves between a paste and Enter. */
const PASTE_GAP_MS = 300;
/** A request is at most 1 MiB, and JSON takes up to six bytes for a character. */
const CHUNK = /.{1,150000}/gsu;

async function pasteOne({ socket, pane_id }: OwnPane, piece: string): Promise<void> {
  const chunks = piece.toWellFormed().match(CHUNK) ?? [];
  // Only `send_input` adds the brackets, and it would add them to each chunk.
  const method = chunks.length > 1 ? "pane.send_text" : "pane.send_input";
  for (const text of chunks.length > 1 ? ["\x1b[200~", ...chunks, "\x1b[201~"] : chunks) {
    await callHerdr(socket, method, { pane_id, text });
  }
}

export async function typeInto(pane: OwnPane, pieces: readonly string[], keys: readonly Key[]): Promise<void> {
  // The shell that stands in its place would run the prompt as commands.
  if (!pane.genuine) throw new TerminalError("pane_gone", `herdr was restarted, which ended the pane of ${pane.id}.`);
  for (const piece of pieces) await pasteOne(pane, piece);
  if (keys.length === 0) return;
  if (pieces.length > 0) await sleep(PASTE_GAP_MS);
  const names = keys.map((key) => (key === "escape" ? "esc" : key));
  await callHerdr(pane.socket, "pane.send_keys", { pane_id: pane.pane_id, keys: names });
}
