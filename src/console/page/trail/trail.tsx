import type { Page, TrailEvent } from "../../wire.js";
import { apiHref, get, LIVE_MS, useLoad } from "../api.js";
import { fullTime, secondOf } from "../clock.js";
import { Icon } from "../icons.js";
import { Await, Empty, Pager, SURFACE_NAMES } from "../parts.js";
import { href, Link, type Route } from "../router.js";
import { Text } from "../values/text.js";
import { Chart } from "./chart.js";
import { EventBadge, summaryOf } from "./events.js";
import { Filters, filtersOf } from "./filters.js";

function EventRow({ event }: { event: TrailEvent }) {
  const { timestamp, type, capabilityId, executionId, actor, surface } = event;
  return (
    <tr>
      <td class="quiet when" title={fullTime(timestamp)}>
        {secondOf(timestamp)}
      </td>
      <td>
        <EventBadge type={type} />
      </td>
      <td>
        {executionId && (
          <Link to={href("/timeline", { executionId })} title="Open the timeline">
            <Text text={capabilityId ?? executionId} />
          </Link>
        )}
      </td>
      <td>
        <Text text={actor.id} />
      </td>
      <td class="quiet">{SURFACE_NAMES[surface]}</td>
      <td class="quiet">
        <Text text={summaryOf(event)} />
      </td>
    </tr>
  );
}

const COLUMNS = ["Time", "Event", "Capability", "Actor", "Surface", "Detail"];

export function Trail({ route: { query } }: { route: Route }) {
  const page = useLoad(
    JSON.stringify(query),
    (signal) => get<Page<TrailEvent>>(apiHref("/events", { ...filtersOf(query), after: query.after }), signal),
    2 * LIVE_MS,
  );
  return (
    <div class="view">
      <header>
        <div>
          <h1>Audit trail</h1>
          <p class="quiet">What agents asked for, and what came of it.</p>
        </div>
        <a class="button" href={apiHref("/export", filtersOf(query))} download>
          <Icon name="download" /> Export
        </a>
      </header>
      <Filters query={query} />
      <Chart query={query} />
      <Await of={page}>
        {({ items, next }) => (
          <>
            {items.length > 0 ? (
              <table class="card events">
                <thead>
                  <tr>
                    {COLUMNS.map((name) => (
                      <th key={name}>{name}</th>
                    ))}
                  </tr>
                </thead>
                <tbody>
                  {items.map((event) => (
                    <EventRow key={event.key} event={event} />
                  ))}
                </tbody>
              </table>
            ) : (
              <Empty icon="search" title="No events">
                Nothing that you may see matches {next ? "in this part of the trail." : "these filters."}
              </Empty>
            )}
            <Pager after={query.after} next={next} to={(after) => href("/audit", { ...query, after })} />
          </>
        )}
      </Await>
    </div>
  );
}
