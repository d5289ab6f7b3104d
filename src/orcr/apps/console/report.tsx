// What came of something: a sentence, and under it whatever a program printed.
import { useState } from "preact/hooks";
import { Block, counted, Notice, Text } from "./kit.js";

const LAST_LINES = 15;

/** A program says how it went at the end, so that is what shows first. */
export function Printed({ text }: { text: string }) {
  const [isWhole, setWhole] = useState(false);
  const lines = text.trimEnd().split("\n");
  const hidden = isWhole ? 0 : Math.max(0, lines.length - LAST_LINES);
  if (text.trim() === "") return null;
  return (
    <div class="printed">
      {hidden > 0 && (
        <button type="button" class="more" onClick={() => setWhole(true)}>
          Show {counted(hidden, "earlier line")}
        </button>
      )}
      <Block text={lines.slice(hidden).join("\n")} />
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
