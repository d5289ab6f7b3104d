// The work in an agent's worktree, to read and then to land or discard.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { call, RARELY_MS, useRead } from "./api.js";
import { type Acting, Composer, Confirmed, Do } from "./controls.js";
import { Diff } from "./diff.js";
import { Await, useLoad } from "./kit.js";

interface WorkProps {
  /** The agent's. A task that has not started has none. */
  uuid: string | null;
  path: string;
  /** Changes when the diff should be read again. */
  version: string;
  acting: Acting;
  /** What stands above the diff. */
  intro?: ComponentChildren;
  /** Has the agent go on with a comment, if it can. */
  sendBack?(comment: string): Promise<unknown>;
}

interface VerdictProps {
  target: string;
  path: string;
  branch: string;
  acting: Acting;
  /** That of the diff on the screen. Without one, nothing can be landed. */
  digest: string | undefined;
  readAgain(): void;
}

function Verdicts({ target, path, branch, acting, digest, readAgain }: VerdictProps) {
  const request = (dryRun?: true) =>
    call("worktree.land", { target, digest, dryRun }).catch((error) => {
      readAgain();
      throw error;
    });
  async function land() {
    const { changed, commit, branch: onto } = await request();
    return changed ? `Landed on ${onto} as ${commit.slice(0, 8)}.` : "There was nothing to land.";
  }
  async function tryLanding() {
    const { check_output } = await request(true);
    return `It would land on ${branch}. ${check_output === null ? "No check was run." : `Its check passed.\n${check_output}`}`;
  }
  return (
    <div class="buttons">
      <Confirmed
        acting={acting}
        deed={() => call("worktree.discard", { target })}
        doing="Discarding…"
        question={`Discard the work of ${path}?`}
        detail="Its agent ends, and its worktree and branch go. They can be restored until they are pruned."
      >
        Discard
      </Confirmed>
      <Do acting={acting} deed={tryLanding} doing="Rebasing and checking…">
        Check
      </Do>
      {/* The key closes a question that was asked about an earlier diff. */}
      {digest && (
        <Confirmed
          key={digest}
          class="go"
          acting={acting}
          deed={land}
          doing="Rebasing, checking and landing…"
          question={`Land ${path} on ${branch}?`}
          detail="The work is rebased and checked first. The branch moves only if that passes."
        >
          Land
        </Confirmed>
      )}
    </div>
  );
}

export function Work({ uuid, path, version, acting, intro, sendBack }: WorkProps) {
  const listed = useRead("worktree.ls", { pattern: `/${path}`, all: true }, RARELY_MS);
  const worktree = listed.data?.worktrees.find((found) => found.uuid === uuid);
  const target = worktree?.state === "open" ? worktree.uuid : undefined;
  const [readings, setReadings] = useState(0);
  const diff = useLoad(target && [target, version, readings], (signal) =>
    call("worktree.diff", { target: target ?? "" }, signal),
  );
  return (
    <>
      <div class="body">
        {intro}
        {target && <Await of={diff}>{(loaded) => <Diff diff={loaded} />}</Await>}
        {!target && !intro && <Await of={listed}>{() => <p class="none quiet">It has no open worktree.</p>}</Await>}
      </div>
      <footer>
        {acting.report}
        {sendBack && uuid && (target || intro) && (
          <Composer
            acting={acting}
            draft={`back ${uuid}`}
            label="What should change?"
            verb="Send back"
            send={sendBack}
          />
        )}
        {target && (diff.data ?? diff.error) && (
          <Verdicts
            target={target}
            path={path}
            branch={worktree?.target ?? "its base"}
            acting={acting}
            digest={diff.data?.digest}
            readAgain={() => setReadings((count) => count + 1)}
          />
        )}
        {worktree?.state === "discarded" && (
          <Do acting={acting} deed={() => call("worktree.restore", { target: worktree.uuid })}>
            Restore the discarded work
          </Do>
        )}
      </footer>
    </>
  );
}
