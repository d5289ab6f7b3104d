// What orcr itself puts in a prompt.
import { pasteable } from "../../text.js";
import type { Quirks } from "../program.js";

/** Something that the model should hear, and that the protocol has no place for. It follows the model's reply. */
export interface ModelNote {
  text: string;
  isRefusal?: boolean;
  /** It says no more than the program has told the model, so it is sent only if the model has not gone on. */
  isKnown?: boolean;
}

export const followUp = (notes: ModelNote[]): string =>
  [
    "[From orcr, not the user]",
    ...notes.map(({ text }) => text),
    // The reply becomes the end of the answer, which is where a verdict or some JSON is looked for.
    "Carry on with the task if this lets you. If not, say so in a line. If you were asked to end your answer in a certain form, end this reply in that form too.",
  ].join("\n\n");

/** Programs take a prompt for a command by its first character, even after a space. */
export function asText(text: string, { commandMarks = "/" }: Quirks): string {
  const plain = pasteable(text);
  return [...commandMarks].includes(plain.trimStart().charAt(0)) ? `\\${plain.trimStart()}` : plain;
}
