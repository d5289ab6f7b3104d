/** `text` with its control characters made visible, so that an agent's words cannot drive the reader's terminal. */
export function printable(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, (character) =>
      character < " "
        ? String.fromCharCode(0x2400 + character.charCodeAt(0))
        : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
}

export const oneLine = (text: string) => printable(text).replaceAll("\n", "␊");
