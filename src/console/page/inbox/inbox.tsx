import { useEffect } from "preact/hooks";
import type { ApprovalSummary, Page, Session } from "../../wire.js";
import { apiHref, LIVE_MS, type Loaded, useApi } from "../api.js";
import { ago, now } from "../clock.js";
import { Await, Empty, Pager, Risk, Who } from "../parts.js";
import { href, Link, navigate, type Query, type Route } from "../router.js";
import { Text } from "../values/text.js";
import { Request } from "./request.js";
import { Status, TimeLeft } from "./status.js";

type Approvals = Loaded<Page<ApprovalSummary>>;

const requestHref = (id: string, query: Query) => href(`/approvals/${encodeURIComponent(id)}`, query);

function Row({ approval, current, query }: { approval: ApprovalSummary; current: boolean; query: Query }) {
  const { id, capabilityId, actor, preview, risk, status, requestedAt, expiresAt, decisions, minApprovers } = approval;
  return (
    <li>
      <Link class="row" to={requestHref(id, query)} current={current}>
        <strong class="clip">
          <Text text={capabilityId} />
        </strong>
        {status === "pending" ? <Risk risk={risk} /> : <Status status={status} />}
        <code class="clip preview">
          <Text text={preview} />
        </code>
        <span class="clip">
          <Who person={actor} />
        </span>
        <span class="quiet">
          {status === "pending" && minApprovers > 1 && `${decisions.length} of ${minApprovers} · `}
          {status === "pending" ? <TimeLeft until={expiresAt} /> : ago(now() - requestedAt)}
        </span>
      </Link>
    </li>
  );
}

/** J and K move through the list. No key decides: that takes a button. */
function useListKeys() {
  useEffect(() => {
    function move(event: KeyboardEvent) {
      const step = { j: 1, k: -1 }[event.key];
      if (!step || event.metaKey || event.ctrlKey || event.altKey || event.target instanceof HTMLTextAreaElement)
        return;
      const rows = [...document.querySelectorAll<HTMLElement>("a.row")];
      const row = rows[rows.findIndex(({ ariaCurrent }) => ariaCurrent) + step];
      row?.focus();
      row?.click();
    }
    addEventListener("keydown", move);
    return () => removeEventListener("keydown", move);
  }, []);
}

const hasTwoPanes = () => matchMedia("(min-width: 861px)").matches;

interface InboxProps {
  route: Route;
  session: Session;
  /** The first page of pending requests, which the frame keeps live. */
  pending: Approvals;
}

export function Inbox({ route: { path, query }, session, pending }: InboxProps) {
  const id = path[1];
  const otherPage = query.view || query.after ? apiHref("/approvals", query) : undefined;
  const other = useApi<Page<ApprovalSummary>>(otherPage, LIVE_MS);
  const list = otherPage ? other : pending;
  const isHistory = query.view === "history";
  const first = list.data?.items[0];
  // The choice goes into the address, so that the open request never changes under the reader's hand.
  useEffect(() => {
    if (!id && first && hasTwoPanes()) navigate(requestHref(first.id, query), { replace: true });
  }, [id, first?.id]);
  useListKeys();
  const isOpen = (approval: ApprovalSummary) => encodeURIComponent(approval.id) === id;
  const next = pending.data?.items.find((approval) => !isOpen(approval));
  return (
    <div class={id ? "panes opened" : "panes"}>
      <section class="list" aria-label="Requests">
        <header>
          <h1>Inbox</h1>
          <div class="segments">
            <Link to={href("/approvals")} current={!isHistory}>
              Pending
            </Link>
            <Link to={href("/approvals", { view: "history" })} current={isHistory}>
              History
            </Link>
          </div>
        </header>
        <Await of={{ data: list.data, error: list.data ? undefined : list.error }}>
          {({ items, next }) => (
            <>
              <ul>
                {items.map((approval) => (
                  <Row key={approval.id} approval={approval} current={isOpen(approval)} query={query} />
                ))}
              </ul>
              {items.length === 0 && (
                <Empty icon={isHistory ? "clock" : "check"} title={isHistory ? "Nothing here" : "All clear"}>
                  {isHistory ? "Requests move here once they end." : "New requests appear here as agents make them."}
                </Empty>
              )}
              <Pager after={query.after} next={next} to={(after) => href("/approvals", { ...query, after })} />
            </>
          )}
        </Await>
      </section>
      {id && (
        <Request
          key={id}
          id={id}
          hasTrail={session.hasTrail}
          backHref={href("/approvals", query)}
          nextHref={next && requestHref(next.id, {})}
        />
      )}
    </div>
  );
}
