const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;
const escapeUnit = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** One line that a terminal or an editor will only show. JSON stays the same JSON. */
export const printable = (line: string): string =>
  line.replace(UNPRINTABLE, (character) => character.split("").map(escapeUnit).join(""));
