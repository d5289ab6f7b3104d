/** Whatever draws nothing, passes for a space, or changes the direction of the text. Space, tab and newline are left. */
const INVISIBLE = /(?![ \t\n])[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\ufffc]/u.source;

const letterOf = (...scripts: string[]) =>
  `(?:(?=[\\p{L}\\p{M}])[${scripts.map((script) => `\\p{scx=${script}}`).join("")}])`;
const INDIC = "Devanagari Bengali Gurmukhi Gujarati Oriya Tamil Telugu Kannada Malayalam Sinhala".split(" ");
const JOINING = letterOf("Arabic", "Syriac", ...INDIC);
// Accents that Latin shares with other scripts must not vouch for a character in Latin text.
const after = (letter: string) => `(?<=(?!\\p{scx=Latin})${letter})`;
const UNSPACED = letterOf("Thai", "Lao", "Khmer", "Myanmar");
const NO_BREAK_SPACE = "[\\u00a0\\u202f\\u2009]";
const tags = (word: string) => String.fromCodePoint(...Array.from(word, (letter) => 0xe0000 + letter.charCodeAt(0)));

/** Where one of those characters is part of ordinary writing. Each allows one, so a run of them is still marked. */
const ORDINARY = [
  // Emoji: their style, joined ones, keycaps, and the three flags that are spelt in tags.
  "(?<=\\p{Extended_Pictographic})[\\ufe0e\\ufe0f]",
  "(?<=\\p{Extended_Pictographic}[\\ufe0f\\p{Emoji_Modifier}]?)\\u200d(?=\\p{Extended_Pictographic})",
  "(?<=[\\d#*])\\ufe0f(?=\\u20e3)",
  `(?<=\\u{1f3f4})(?:${["gbeng", "gbsct", "gbwls"].map(tags).join("|")})\\u{e007f}`,
  // Joiners in Persian and the Indic scripts, and a direction mark that closes a right-to-left word.
  `${after(JOINING)}[\\u200c\\u200d]`,
  `(?<=[\\p{L}\\p{Nd}])\\u200c(?=${letterOf("Arabic")})(?=\\p{L})(?!\\p{scx=Latin})`,
  `(?<=${after(letterOf("Arabic", "Hebrew"))}[.!?:،؛؟»)]?)[\\u200f\\u061c]`,
  // French punctuation, numbers and their units, and titles.
  `(?<=[\\p{L}\\p{N}\\p{Sc}%»)…?!.,"'’”])${NO_BREAK_SPACE}(?=[;:!?»›%–—\\p{Sc}])`,
  `(?<=[«‹°§–—]|\\b(?:M\\.|Mme|Mlle|Dr))${NO_BREAK_SPACE}`,
  `(?<=\\d)${NO_BREAK_SPACE}(?=[\\p{L}\\d°])`,
  // Word breaks in scripts that have no spaces, and the wide space of Chinese and Japanese.
  `${after(UNSPACED)}\\u200b(?=${UNSPACED})`,
  `${after("[\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}]")}\\u3000`,
].join("|");

const CANDIDATES = new RegExp(`(?=${INVISIBLE})(?:${ORDINARY}|((?:${INVISIBLE}){1,64}))`, "gu");

/** Visible runs at the even places, and invisible ones at the odd. */
export function splitInvisible(text: string): string[] {
  const runs: string[] = [];
  let end = 0;
  for (const { 1: run, index } of text.matchAll(CANDIDATES)) {
    if (run === undefined) continue;
    runs.push(text.slice(end, index), run);
    end = index + run.length;
  }
  return [...runs, text.slice(end)];
}

/** Windows line ends are shown like the rest, but are too common to warn of. */
export function hasInvisible(text: string): boolean {
  for (const [, run] of text.replaceAll("\r\n", "\n").matchAll(CANDIDATES)) if (run !== undefined) return true;
  return false;
}

export const codePoints = (run: string): string =>
  Array.from(run, (character) =>
    character === "\r" ? "CR" : `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`,
  ).join(" ");
