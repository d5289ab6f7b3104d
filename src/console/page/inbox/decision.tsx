import { useRef, useState } from "preact/hooks";
import { type ApprovalDetail, type ApprovalInput, api } from "../api.js";
import { now } from "../clock.js";
import { useFreshGesture } from "../gesture.js";
import { Icon } from "../icons.js";
import { LIVE_MS, type Loaded, refresh, useLoad } from "../load.js";
import { recall, remember } from "../memory.js";
import { counted, Notice } from "../parts.js";
import { href, Link, type PageRoute } from "../router.js";
import { prospectOf, standingOf } from "./status.js";

const MAX_COMMENT_LENGTH = 10_000;
const SLOW_START_MS = 10_000;

function explain(approval: ApprovalDetail): string {
  const { obstacle, minApprovers, approvals } = approval;
  if (approval.status === "approved" && approval.runsByItself && !approval.ending) {
    // The record does not tell of a start that failed before the call was made.
    const isLate = now() - (approval.endedAt ?? now()) > SLOW_START_MS;
    return isLate ? "Approved, but the application has not started it yet." : "Approved. It is about to run.";
  }
  const prospect = prospectOf(approval);
  if (prospect) return `Approved, but it has not run. ${prospect}`;
  if (!obstacle) return standingOf(approval).meaning;
  if (obstacle === "own-request") return "This is your own request, so someone else must decide it.";
  if (obstacle === "not-allowed") return "You may see this request, but not decide it.";
  if (obstacle === "requester-only") return "Only the person that this call is for can confirm it.";
  if (approvals >= minApprovers) return "You approved this. The person that it is for has yet to confirm it.";
  return `You approved this. It needs ${counted(minApprovers - approvals, "more approval")}.`;
}

function NextRequest({ id, query }: { id: string; query: PageRoute["query"] }) {
  const input = { id, search: query.q };
  const { data: next } = useLoad(input, (signal) => api.approvals.next(input, { signal }), LIVE_MS);
  if (!next) return null;
  return (
    <Link class="button next" to={href(`/approvals/${encodeURIComponent(next)}`, query)}>
      Next request <Icon name="forward" />
    </Link>
  );
}

interface DecisionProps {
  approval: ApprovalDetail;
  input: Loaded<ApprovalInput>;
  viewerId: string;
  listQuery: PageRoute["query"];
}

export function Decision({ approval, input, viewerId, listQuery }: DecisionProps) {
  const { id, status, obstacle } = approval;
  const draft = `comment ${viewerId} ${id}`;
  const [comment, setComment] = useState(() => recall(draft) ?? "");
  const [isSent, setSent] = useState(false);
  const [failure, setFailure] = useState<string>();
  const footer = useRef<HTMLElement>(null);
  const isOpen = status === "pending" && !obstacle;
  const { isAwake, guard } = useFreshGesture(isOpen && (input.data ?? input.error) !== undefined);

  async function decide(verdict: "approved" | "rejected") {
    // The buttons are about to go, and the keyboard would lose its place with them.
    footer.current?.focus();
    setSent(true);
    setFailure(undefined);
    try {
      await api.approvals.decide({ id, status: verdict, comment: comment.trim() });
      remember(draft, "");
    } catch (error) {
      setFailure((error as Error).message);
      setSent(false);
    }
    refresh();
  }

  return (
    <footer class="decision" ref={footer} tabIndex={-1}>
      {failure && <Notice tone="bad">{failure}</Notice>}
      <p role="status">{!isOpen && explain(approval)}</p>
      {isOpen ? (
        <>
          <p id="comment-note" class="quiet note">
            If you reject, your comment is passed to the model.{" "}
            {approval.link && (
              <Link to={href(`/${approval.link.path.replace(/^\/+/, "")}`)}>{approval.link.label}</Link>
            )}
          </p>
          <textarea
            aria-label="Comment"
            aria-describedby="comment-note"
            placeholder="Add a comment (optional)"
            rows={1}
            maxLength={MAX_COMMENT_LENGTH}
            value={comment}
            onInput={({ currentTarget: { value } }) => {
              setComment(value);
              remember(draft, value);
            }}
          />
          <button
            type="button"
            class="button reject"
            aria-disabled={!isAwake}
            disabled={isSent}
            onClick={guard(() => decide("rejected"))}
          >
            <Icon name="cross" /> Reject
          </button>
          <button
            type="button"
            class="button approve"
            aria-disabled={!isAwake}
            disabled={isSent || input.data === undefined}
            onClick={guard(() => decide("approved"))}
          >
            <Icon name="check" /> Approve
          </button>
        </>
      ) : (
        <NextRequest id={id} query={listQuery} />
      )}
    </footer>
  );
}
