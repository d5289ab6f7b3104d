import { useMemo } from "preact/hooks";
import type { WorkDiff } from "../../contract/schemas/worktree.js";
import { Block, counted, Notice, sum, Text, useFold } from "./kit.js";

/** The heading says the same. A change of mode is not among these, and so stays. */
const BOILERPLATE = /^(index |--- |\+\+\+ |new file mode 100644$|similarity index |rename (from|to) )/;

/** Split at line feeds alone: a file's own text may hold any other line break, and then a false heading. */
function filesIn(patch: string) {
  const parts = `\n${patch.replace(/\n$/, "")}`.split("\ndiff --git ").slice(1);
  return parts.map((part) => {
    const [names = "", ...body] = part.split("\n");
    const hunk = body.findIndex((line) => line.startsWith("@@"));
    const head = body.splice(0, hunk < 0 ? body.length : hunk);
    const renamed = head.flatMap((line) => /^rename (?:from|to) (.*)/s.exec(line)?.[1] ?? []).join(" → ");
    const count = (sign: string) => body.filter((line) => line.startsWith(sign)).length;
    return {
      name: renamed || (/^("?)a\/(.*)\1 \1b\/\2\1$/s.exec(names)?.[2] ?? names),
      text:
        [...head.filter((line) => !BOILERPLATE.test(line)), ...body].join("\n") ||
        (renamed ? "Only its name changed." : "An empty file."),
      added: count("+"),
      removed: count("-"),
    };
  });
}

const Tally = ({ counts }: { counts: { added: number; removed: number }[] }) => (
  <span class="lines">
    <span class="toned good">+{sum(counts.map(({ added }) => added))}</span>{" "}
    <span class="toned bad">−{sum(counts.map(({ removed }) => removed))}</span>
  </span>
);

export function Diff({ diff: { files, patch, truncated } }: { diff: WorkDiff }) {
  const parts = useMemo(() => filesIn(patch), [patch]);
  const { shown, more } = useFold(parts.length, "file", 30, 100);
  return useMemo(() => {
    if (files.length === 0) return <p class="none quiet">It has changed nothing.</p>;
    return (
      <section aria-label="Changes">
        <h2>
          {counted(files.length, "file")} changed <Tally counts={files} />
        </h2>
        {truncated && <Notice tone="warn">The diff is too long, and only its start is shown.</Notice>}
        {parts.slice(0, shown).map((part, index) => (
          <details key={index} class="file card" open>
            <summary>
              <code>
                <Text text={part.name} />
              </code>
              {part.added + part.removed > 0 && <Tally counts={[part]} />}
            </summary>
            <Block text={part.text} />
          </details>
        ))}
        {more}
      </section>
    );
  }, [parts, shown]);
}
