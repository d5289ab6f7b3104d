import { useMemo } from "preact/hooks";
import { useFold } from "./fold.js";
import { type Line, linesOf, linesOfEdit } from "./lines.js";
import { Text } from "./text.js";

export function LongText({ text }: { text: string }) {
  const { shown, more } = useFold(text.length, "character", 2000, 50_000);
  // A cut between the halves of a surrogate pair would be drawn as a broken character.
  const end = (text.codePointAt(shown - 1) ?? 0) > 0xffff ? shown + 1 : shown;
  return (
    <>
      <Text text={text.slice(0, end)} />
      {more}
    </>
  );
}

const SIGNS = { added: "+", removed: "−", same: " " };

function Lines({ lines, isEdit }: { lines: Line[]; isEdit?: boolean }) {
  const { shown, more } = useFold(lines.length, "line", 40, 2000);
  return (
    <div class="block">
      {lines.slice(0, shown).map(({ text, change }, index) => (
        <div key={index} class={`line ${change ?? ""}`}>
          {(isEdit || lines.length > 1) && <span class="gutter">{isEdit ? SIGNS[change ?? "same"] : index + 1}</span>}
          <code>
            <LongText text={text} />
          </code>
        </div>
      ))}
      {more}
    </div>
  );
}

export const Block = ({ text }: { text: string }) => <Lines lines={useMemo(() => linesOf(text), [text])} />;

export const Edit = ({ before, after }: { before: string; after: string }) => (
  <Lines isEdit lines={useMemo(() => linesOfEdit(before, after), [before, after])} />
);
