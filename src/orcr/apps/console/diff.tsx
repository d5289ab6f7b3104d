import { useMemo } from "preact/hooks";
import type { WorkDiff } from "../../contract/schemas/worktree.js";
import { Block, counted, Notice, Text, useFold } from "./kit.js";

/** The heading says the same. A change of mode or a rename is not among these, and so stays. */
const BOILERPLATE = /^(index |--- |\+\+\+ |new file mode 100644$)/;

/** Split at line feeds alone: a file's own text may hold any other line break, and then a false heading. */
function filesIn(patch: string) {
  const parts = `\n${patch.replace(/\n$/, "")}`.split("\ndiff --git ").slice(1);
  return parts.map((part) => {
    const [names = "", ...lines] = part.split("\n");
    const hunk = lines.findIndex((line) => line.startsWith("@@"));
    const kept = lines.filter((line, index) => (hunk >= 0 && index >= hunk) || !BOILERPLATE.test(line));
    return { name: /^a\/(.*) b\/\1$/.exec(names)?.[1] ?? names, text: kept.join("\n") };
  });
}

const Tally = ({ counts }: { counts: WorkDiff["files"] }) => (
  <span class="lines">
    <span class="toned good">+{counts.reduce((sum, { added }) => sum + added, 0)}</span>{" "}
    <span class="toned bad">−{counts.reduce((sum, { removed }) => sum + removed, 0)}</span>
  </span>
);

export function Diff({ diff: { files, patch, truncated } }: { diff: WorkDiff }) {
  const parts = useMemo(() => filesIn(patch), [patch]);
  const { shown, more } = useFold(parts.length, "file", 30, 100);
  return useMemo(() => {
    if (files.length === 0) return <p class="none quiet">It has changed nothing.</p>;
    return (
      <section aria-label="Changes">
        <h3>
          {counted(files.length, "file")} changed <Tally counts={files} />
        </h3>
        {truncated && <Notice tone="warn">The diff is too long, and only its start is shown.</Notice>}
        {parts.slice(0, shown).map(({ name, text }, index) => {
          const counts = files.filter(({ path }) => path === name);
          return (
            <details key={index} class="file card" open>
              <summary>
                <code>
                  <Text text={name} />
                </code>
                {counts.length > 0 && <Tally counts={counts} />}
              </summary>
              <Block text={text} />
            </details>
          );
        })}
        {more}
      </section>
    );
  }, [parts, shown]);
}
