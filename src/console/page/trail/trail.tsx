import { useEffect } from "preact/hooks";
import { api, type TrailEvent } from "../api.js";
import { fullTime, secondOf } from "../clock.js";
import { Icon } from "../icons.js";
import { gather, LIVE_MS, useLoad } from "../load.js";
import { remember } from "../memory.js";
import { Await, Empty, Notice, Pager, SURFACE_NAMES, Tenant } from "../parts.js";
import { address, href, Link, type PageRoute } from "../router.js";
import { Text } from "../values/text.js";
import { Chart } from "./chart.js";
import { EventBadge, summaryOf } from "./events.js";
import { Filters } from "./filters.js";
import { filtersOf, problemOf } from "./period.js";

/** Where the tab remembers the address of the trail as it was last seen. */
export const LAST_TRAIL = "trail";
const SUBJECT_LENGTH = 200;

function EventRow({ event }: { event: TrailEvent }) {
  const { timestamp, capabilityId, executionId, actor, actorName, subject, surface } = event;
  return (
    <tr>
      <td class="quiet when" title={fullTime(timestamp)}>
        {secondOf(timestamp)}
      </td>
      <td>
        <EventBadge event={event} />
      </td>
      <td>
        {executionId && (
          <Link to={href("/timeline", { executionId })} title="Open the timeline">
            <Text text={capabilityId ?? "(none found)"} />
          </Link>
        )}
      </td>
      <td title={actor.id}>
        <Text text={actorName ?? actor.id} />
        <Tenant of={actor} />
      </td>
      <td class="quiet">{SURFACE_NAMES[surface]}</td>
      <td class="quiet">
        {subject && (
          <code class="subject">
            <Text
              text={subject.length > SUBJECT_LENGTH ? `${subject.slice(0, SUBJECT_LENGTH).toWellFormed()}…` : subject}
            />
          </code>
        )}
        <Text text={summaryOf(event)} />
      </td>
    </tr>
  );
}

const COLUMNS = ["Time", "Event", "Capability", "Actor", "Surface", "Detail"];

export function Trail({ route: { query }, byName }: { route: PageRoute; byName: boolean }) {
  const page = useLoad(
    query,
    (signal) => gather((after) => api.trail.list({ ...filtersOf(query), after }, { signal }), query.after),
    2 * LIVE_MS,
  );
  useEffect(() => remember(LAST_TRAIL, address()), [query]);
  const problem = problemOf(query);
  return (
    <div class="view">
      <header>
        <div>
          <h1>Audit trail</h1>
          <p class="quiet">What agents asked for, and what came of it.</p>
        </div>
        <a class="button" href={href("/api/export", filtersOf(query))} download>
          <Icon name="download" /> Export
        </a>
      </header>
      <Filters query={query} byName={byName} />
      {problem ? <Notice tone="warn">{problem}</Notice> : <Chart query={query} />}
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
                Nothing that you may see matches these filters.
              </Empty>
            )}
            <Pager after={query.after} next={next} to={(after) => href("/audit", { ...query, after })} />
          </>
        )}
      </Await>
    </div>
  );
}
