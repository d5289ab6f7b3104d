// What orcr itself puts in a prompt.
import { pasteable } from "../../text.js";
import type { Quirks } from "../program.js";

/** Something that the model should hear, and that the protocol has no place for. It follows the model's reply. */
export interface ModelNote {
  text: string;
  isRefusal?: boolean;
}

export const followUp = (notes: ModelNote[]): string =>
  [
    "[From orcr, not the user]",
    ...notes.map(({ text }) => text),
    "Carry on with the task if this lets you. If not, say so in a line.",
  ].join("\n\n");

/** Programs take a prompt for a command by its first character, even after a space. */
export function asText(text: string, { commandMarks = "/" }: Quirks): string {
  const plain = pasteable(text);
  return [...commandMarks].includes(plain.trimStart().charAt(0)) ? `\\${plain.trimStart()}` : plain;
}
