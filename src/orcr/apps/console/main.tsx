// The console's Fleet tab. It runs in the browser, and is bundled by scripts/bundle-console.mjs.
import { type ComponentChildren, render } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { DrawScreen } from "../../../console/shared/screen.js";
import { AgentView } from "./agent.js";
import { Board } from "./board.js";
import { type PageFeed, useFeed } from "./feed.js";
import { at, lastList } from "./frame.js";
import { Notice, navigate, type PageRoute, useOpenedPane } from "./kit.js";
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

const Detail = ({ children }: { children: ComponentChildren }) => (
  <article class="detail" {...useOpenedPane()}>
    {children}
  </article>
);

function FleetScreen(route: PageRoute) {
  const feed = useFeed();
  const detail = detailOf(route, feed);
  // What is open stands beside the list that it was opened from.
  const [beside, setBeside] = useState<PageRoute>({ path: [], query: {} });
  useLayoutEffect(() => void (detail || setBeside(route)), [route.query]);
  const { path, query } = detail ? beside : route;
  lastList.address = at(path.map((segment) => `/${segment}`).join(""), query);
  const filter = (q: string) =>
    detail ? setBeside({ path, query: { q } }) : navigate(at("", { q }), { replace: true });
  const outage = feed.outage && <Notice tone="bad">{feed.outage}</Notice>;
  if (!feed.hasSnapshot) return outage || <div class="loading" role="status" aria-label="Loading" />;
  function list() {
    if (path[0] === "tasks") return <Board feed={feed} />;
    if (path[0] === "usage") return <UsageView period={query.period} />;
    return <Overview feed={feed} filter={query.q ?? ""} onFilter={filter} />;
  }
  return (
    <>
      {outage}
      <div class={detail ? "fleet opened" : "fleet"}>
        <div class="side">{list()}</div>
        {detail && <Detail key={route.path.join("/")}>{detail}</Detail>}
      </div>
    </>
  );
}

const draw: DrawScreen<unknown, HTMLElement> = (element, { path, query, signal }) => {
  signal.onabort = () => render(null, element);
  render(<FleetScreen path={path} query={query} />, element);
};

export default draw;
