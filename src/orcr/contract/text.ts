import type { Question } from "./schemas/agent.js";
import type { SavedRule } from "./schemas/approval.js";

// As literals, these would have every command load Unicode's tables as it starts. Plain text never needs them.
const CONTROL = String.raw`[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]`;
/** Characters that would take no room, or pass for a space. */
const UNSEEN = String.raw`[\t\r\p{Cf}\p{Default_Ignorable_Code_Point}]|[^\P{Z} ]`;

const replace = (text: string, pattern: string, spell: (character: string) => string) =>
  /[^ -~\n]/.test(text) ? text.replace(new RegExp(pattern, "gu"), spell) : text;

/** `text` with its control characters made visible, so that an agent's words cannot drive the reader's terminal. */
export const printable = (text: string) =>
  replace(text.replaceAll("\r\n", "\n"), CONTROL, (character) =>
    character < " "
      ? String.fromCharCode(0x2400 + character.charCodeAt(0))
      : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** For text that someone decides on: as `printable`, and with what cannot be seen spelt out. */
export const exactly = (text: string) =>
  printable(replace(text, UNSEEN, (unseen) => `\\u{${unseen.codePointAt(0)?.toString(16)}}`));

export const oneLine = (text: string) => exactly(text).replaceAll("\n", "␊");

/** A cut is marked, so that the start of a command never passes for all of it. */
export const shorten = (text: string, length: number) =>
  text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;

/** A saved rule on one line. */
export const ruleText = ({ id, scope, path, project, rule }: SavedRule): string =>
  oneLine(`rule ${id} for the ${scope} ${project ?? path}: ${JSON.stringify(rule)}`);

/** What an unattended agent is told after a usage limit or an outage, above the prompt that was cut short. */
export const CARRY_ON =
  "The model service was unavailable, and is back. Carry on with this request, and do not repeat what is done:";

/** With its numbered choices, and its text cut to `length`. */
export function questionText({ text, choices, multiple, plan }: Question, length = 1000): string {
  const numbered = choices.map((choice, at) => `${at + 1}) ${choice}`).join("  ");
  return [plan && "Approve this plan?", shorten(text, length), numbered, multiple && "(one or more)"]
    .filter(Boolean)
    .join(" ");
}

export const questionsText = (questions: Question[]) => questions.map((question) => questionText(question)).join("\n");

export const wholeQuestion = ({ text, choices }: Question) =>
  [text, ...choices.map((choice, at) => `  ${at + 1}) ${choice}`)].join("\n");
