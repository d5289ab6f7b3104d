import { useRef, useState } from "preact/hooks";
import type { ApprovalDetail, Obstacle } from "../../wire.js";
import { apiHref, post } from "../api.js";
import { useFreshGesture } from "../gesture.js";
import { Icon } from "../icons.js";
import { counted, Notice } from "../parts.js";
import { Link } from "../router.js";
import { STATUSES } from "./status.js";

const MAX_COMMENT_LENGTH = 10_000;

function explain(obstacle: Obstacle, { minApprovers, decisions }: ApprovalDetail): string {
  if (obstacle === "own-request") return "This is your own request, so someone else must decide it.";
  if (obstacle === "not-allowed") return "You may see this request, but not decide it.";
  return `You approved this. It needs ${counted(minApprovers - decisions.length, "more approval")}.`;
}

interface DecisionProps {
  id: string;
  approval: ApprovalDetail;
  isInputShown: boolean;
  /** Shown, or known not to load. */
  isInputSettled: boolean;
  nextHref?: string;
}

export function Decision({ id, approval, isInputShown, isInputSettled, nextHref }: DecisionProps) {
  const [comment, setComment] = useState("");
  const [isSent, setSent] = useState(false);
  const [failure, setFailure] = useState<string>();
  const footer = useRef<HTMLElement>(null);
  const { status, obstacle } = approval;
  const isOpen = status === "pending" && !obstacle;
  const { isAwake, guard } = useFreshGesture(isOpen && isInputSettled);

  function decide(verdict: "approved" | "rejected") {
    // The buttons are about to go, and the keyboard would lose its place with them.
    footer.current?.focus();
    setSent(true);
    setFailure(undefined);
    post(apiHref(`/approvals/${id}/decision`), { status: verdict, comment: comment.trim() }).catch((error: Error) => {
      setFailure(error.message);
      setSent(false);
    });
  }

  return (
    <footer class="decision" ref={footer} tabIndex={-1}>
      {failure && <Notice tone="bad">{failure}</Notice>}
      <p role="status">{!isOpen && (obstacle ? explain(obstacle, approval) : STATUSES[status].meaning)}</p>
      {isOpen && (
        <>
          <textarea
            aria-label="Comment"
            placeholder="Add a comment (optional)"
            rows={1}
            maxLength={MAX_COMMENT_LENGTH}
            value={comment}
            onInput={(event) => setComment(event.currentTarget.value)}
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
            disabled={isSent || !isInputShown}
            aria-disabled={!isAwake}
            onClick={guard(() => decide("approved"))}
          >
            <Icon name="check" /> Approve
          </button>
        </>
      )}
      {!isOpen && nextHref && (
        <Link class="button next" to={nextHref}>
          Next request <Icon name="forward" />
        </Link>
      )}
    </footer>
  );
}
