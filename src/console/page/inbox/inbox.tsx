import { useEffect } from "preact/hooks";
import { api, type ViewerSession } from "../api.js";
import { apartFromOffline, gather, LIVE_MS, useLoad } from "../load.js";
import { Await, counted, Empty, Pager } from "../parts.js";
import { href, Link, navigate, type PageQuery, type PageRoute } from "../router.js";
import { SearchBox } from "../search.js";
import { Request } from "./request.js";
import { Row } from "./row.js";

/** `id` is percent-encoded. */
const inboxHref = (id: string | undefined, query: PageQuery) => href(id ? `/approvals/${id}` : "/approvals", query);

/** Unlike `decodeURIComponent`, this does not throw on a link that was cut short. */
const decoded = (id: string) => new URLSearchParams(`id=${id}`).get("id") ?? id;

/** J and K move through the list. No key decides: that takes a button. */
function useListKeys() {
  useEffect(() => {
    function move(event: KeyboardEvent) {
      const step = { j: 1, k: -1 }[event.key];
      const isTyping = event.target instanceof Element && event.target.matches("input, textarea");
      if (!step || event.metaKey || event.ctrlKey || event.altKey || isTyping) return;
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

function NoRequests({ history, search }: { history: boolean; search?: string }) {
  if (search) {
    return (
      <Empty icon="search" title="No match">
        No request here has all of those words.
      </Empty>
    );
  }
  return (
    <Empty icon={history ? "clock" : "check"} title={history ? "Nothing here" : "All clear"}>
      {history ? "Requests move here once they end." : "New requests appear here as agents make them."}
    </Empty>
  );
}

function Matches({ search }: { search: string }) {
  const { data } = useLoad(search, (signal) => api.approvals.count({ search }, { signal }), LIVE_MS);
  return (
    <p class="quiet" role="status">
      {data ? counted(data, "request") : ""}
    </p>
  );
}

export function Inbox({ route: { path, query }, session }: { route: PageRoute; session: ViewerSession }) {
  const id = path[1];
  const { view, q: search, after } = query;
  const history = view === "history";
  const list = useLoad(
    { history, search, after },
    (signal) => gather((after) => api.approvals.list({ history, search, after }, { signal }), after),
    LIVE_MS,
  );
  const first = list.data?.items[0];
  const isPastTheEnd = after !== undefined && list.data?.items.length === 0;
  useEffect(() => {
    if (isPastTheEnd) navigate(inboxHref(id, { view, q: search }), { replace: true });
    // The choice goes into the address, so that the open request never changes under the reader's hand.
    else if (!id && first && hasTwoPanes()) navigate(inboxHref(encodeURIComponent(first.id), query), { replace: true });
  }, [id, first?.id, isPastTheEnd]);
  useListKeys();
  return (
    <div class={id ? "panes opened" : "panes"}>
      <section class="list" aria-label="Requests">
        <header>
          <h1>Inbox</h1>
          <div class="segments">
            <Link to={href("/approvals", { q: search })} current={!history}>
              Pending
            </Link>
            <Link to={href("/approvals", { view: "history", q: search })} current={history}>
              History
            </Link>
          </div>
        </header>
        <search>
          <SearchBox
            label="Search requests"
            value={search}
            onSearch={(q) => navigate(inboxHref(id, { view, q }), { replace: true })}
          />
          {search && !history && <Matches search={search} />}
        </search>
        <Await of={isPastTheEnd ? {} : apartFromOffline(list)}>
          {({ items, next }) => (
            <>
              <ul>
                {items.map((approval) => {
                  const own = encodeURIComponent(approval.id);
                  return <Row key={own} approval={approval} current={own === id} to={inboxHref(own, query)} />;
                })}
              </ul>
              {items.length === 0 && <NoRequests history={history} search={search} />}
              <Pager after={after} next={next} to={(after) => href("/approvals", { ...query, after })} />
            </>
          )}
        </Await>
      </section>
      {id && (
        <Request
          key={id}
          id={decoded(id)}
          session={session}
          backHref={href("/approvals", query)}
          listQuery={history ? {} : query}
        />
      )}
    </div>
  );
}
