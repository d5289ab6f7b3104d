// Delivery to a program that runs a plug-in of orcr's: a ticket is typed, and the plug-in swaps it for the prompt.
// The input box never sees the text, so it can neither change it nor take it for a command.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Place } from "../terminals/terminal.js";

const TICKET = "[prompt from orcr]";

export async function typeTicket(text: string, { terminal, id, dir }: Place): Promise<void> {
  writeFileSync(join(dir, "prompt"), text, { mode: 0o600 });
  await terminal.paste(id, [TICKET], ["enter"]);
}

/** Clears the box, some lines at a time. Ctrl+C would be quicker, but can quit the program. */
export const deleteLines = ({ terminal, id }: Place): Promise<void> =>
  terminal.press(id, Array.from({ length: 16 }, () => ["ctrl+u", "backspace"] as const).flat());

/** The prompt that `typed` stands for: itself, unless it is a ticket. */
export function redeemTicket(typed: string, dir: string): string {
  const path = join(dir, "prompt");
  return typed.trim() === TICKET && existsSync(path) ? readFileSync(path, "utf8") : typed;
}
