import { useMemo, useState } from "preact/hooks";
import { counted } from "../parts.js";
import { ShowMore, useFold } from "./fold.js";
import { FIRST_LINES, foldUnchanged, type LineOrFold, linesOf, linesOfEdit, type TextLine } from "./lines.js";
import { Text } from "./text.js";

/** A cut between the halves of a surrogate pair would be drawn as a broken character. */
const cutAt = (text: string, index: number) => ((text.codePointAt(index - 1) ?? 0) > 0xffff ? index + 1 : index);

export function LongText({ text, from = 0, first = 2000 }: { text: string; from?: number; first?: number }) {
  const [start, setStart] = useState(cutAt(text, from));
  const { shown, more } = useFold(text.length - from, "character", first, 50_000);
  return (
    <>
      {start > 0 && (
        <ShowMore onClick={() => setStart(cutAt(text, Math.max(0, start - 50_000)))}>
          {counted(Math.min(start, 50_000), "earlier character")}
        </ShowMore>
      )}
      <Text text={text.slice(start, cutAt(text, from + shown))} />
      {more}
    </>
  );
}

const SIGNS = { added: "+", removed: "−", same: " " };

/** `gutterOf` gives what stands before a line, if anything does. */
interface LinesProps {
  lines: LineOrFold[];
  first?: number;
  gutterOf(line: TextLine): string | number | undefined;
}

function Unchanged({ lines, gutterOf }: LinesProps) {
  const [isOpen, setOpen] = useState(false);
  if (isOpen) return <Lines lines={lines} gutterOf={gutterOf} />;
  return <ShowMore onClick={() => setOpen(true)}>{counted(lines.length, "unchanged line")}</ShowMore>;
}

function Lines({ lines, gutterOf, first = FIRST_LINES }: LinesProps) {
  const { shown, more } = useFold(lines.length, "line", first, 2000);
  return (
    <>
      {lines.slice(0, shown).map((line, index) =>
        Array.isArray(line) ? (
          <Unchanged key={index} lines={line} gutterOf={gutterOf} />
        ) : (
          <div key={index} class={`line ${line.change ?? ""}`}>
            {gutterOf(line) && <span class="gutter">{gutterOf(line)}</span>}
            <code>
              <LongText text={line.text} from={line.from} />
            </code>
          </div>
        ),
      )}
      {more}
    </>
  );
}

export function Block({ text, first }: { text: string; first?: number }) {
  const lines = useMemo(() => foldUnchanged(linesOf(text), true), [text]);
  return (
    <div class="block">
      <Lines lines={lines} first={first} gutterOf={({ number }) => (lines.length > 1 ? number : undefined)} />
    </div>
  );
}

export function Edit({ before, after }: { before: string; after: string }) {
  const lines = useMemo(() => foldUnchanged(linesOfEdit(before, after), false), [before, after]);
  return (
    <div class="block">
      <Lines lines={lines} gutterOf={({ change }) => SIGNS[change ?? "same"]} />
    </div>
  );
}
