// The console's Fleet tab. It runs in the browser, and is bundled by scripts/bundle-console.mjs.
import { render } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { DrawScreen } from "../../../console/shared/screen.js";
import { AgentView } from "./agent.js";
import { Board } from "./board.js";
import { type PageFeed, useFeed } from "./feed.js";
import { at, lastList } from "./frame.js";
import { Notice, type PageRoute } from "./kit.js";
import { LoopView } from "./loop.js";
import { Overview } from "./overview.js";
import { RequestView } from "./request.js";
import { StartView } from "./start.js";
import { TaskView } from "./task.js";
import { UsageView } from "./usage.js";

function detailOf({ path: [view, ...rest], query }: PageRoute, feed: PageFeed) {
  const name = rest.join("/");
  if (view === "agent") return <AgentView uuid={name} tab={query.tab} feed={feed} />;
  if (view === "request") return <RequestView id={name} feed={feed} />;
  if (view === "task") return <TaskView path={name} feed={feed} />;
  if (view === "loop") return <LoopView path={name} feed={feed} />;
  return view === "new" ? <StartView kind={query.kind} feed={feed} /> : undefined;
}

function FleetScreen(route: PageRoute) {
  const feed = useFeed();
  const { path, query } = route;
  const [filter, setFilter] = useState("");
  useEffect(() => void (query.q && setFilter(query.q)), [query]);
  const outage = feed.outage && <Notice tone="bad">{feed.outage}</Notice>;
  if (!feed.hasSnapshot) return outage || <div class="loading" role="status" aria-label="Loading" />;
  const detail = detailOf(route, feed);
  // Not from `location`, which is ahead of the route if an event is drawn just after a link is followed.
  if (!detail) lastList.address = at(path.map((segment) => `/${segment}`).join(""), query);
  function list() {
    if (path[0] === "tasks") return <Board feed={feed} />;
    if (path[0] === "usage") return <UsageView period={query.period} />;
    return <Overview feed={feed} filter={filter} onFilter={setFilter} />;
  }
  return (
    <>
      {outage}
      <div class={detail ? "fleet opened" : "fleet"}>
        <div class="side">{list()}</div>
        {detail && (
          <article class="detail" key={path.join("/")}>
            {detail}
          </article>
        )}
      </div>
    </>
  );
}

const draw: DrawScreen<unknown, HTMLElement> = (element, { path, query, signal }) => {
  signal.onabort = () => render(null, element);
  render(<FleetScreen path={path} query={query} />, element);
};

export default draw;
