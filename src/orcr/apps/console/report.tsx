// What came of something: a sentence, and under it whatever a program printed.
import { Block, Notice, Text, useLatest } from "./kit.js";

const LAST_LINES = 15;

// biome-ignore lint/suspicious/noControlCharactersInRegex: A colour begins with the escape character.
const COLOURS = /\x1b\[[\d;]*m/g;

/** Many programs colour what they print, even into a pipe. Any other control code is still shown. */
export const withoutColours = (text: string) => text.replace(COLOURS, "");

/** A program says how it went at the end, so that is what shows first. */
export function Printed({ text }: { text: string }) {
  const { latest, earlier } = useLatest(withoutColours(text).trimEnd().split("\n"), "line", LAST_LINES);
  if (text.trim() === "") return null;
  return (
    <div class="printed">
      {earlier}
      <Block text={latest.join("\n")} first={Infinity} />
    </div>
  );
}

/** The first line of `text` is the sentence. */
export function Report({ text, tone }: { text: string; tone: "good" | "bad" | "plain" }) {
  const [first = "", ...rest] = text.split("\n");
  const sentence = <Text text={first} />;
  return (
    <div class="report">
      {tone === "bad" ? (
        <Notice tone="bad">{sentence}</Notice>
      ) : (
        <p class={`notice ${tone}`} role="status">
          {sentence}
        </p>
      )}
      <Printed text={rest.join("\n")} />
    </div>
  );
}
