/** Whatever draws nothing, passes for a space, or changes the direction of the text. Space, tab and newline are left. */
const INVISIBLE = /((?:(?![ \t\n])[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\ufffc]){1,64})/u;

/** Visible runs at the even places, and invisible ones at the odd. */
export const splitInvisible = (text: string): string[] => text.split(INVISIBLE);

/** Windows line ends are shown like the rest, but are too common to warn of. */
export const hasInvisible = (text: string): boolean => INVISIBLE.test(text.replaceAll("\r\n", ""));

export const codePoints = (run: string): string =>
  Array.from(run, (character) =>
    character === "\r" ? "CR" : `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`,
  ).join(" ");
