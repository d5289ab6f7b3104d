import { api, type TrailEvent } from "../api.js";
import { Icon } from "../icons.js";
import { gather, LIVE_MS, useLoad } from "../load.js";
import { recall } from "../memory.js";
import { Await, Empty, Pager, SURFACE_NAMES, Tenant, Who } from "../parts.js";
import { href, Link, type PageRoute } from "../router.js";
import { LongText } from "../values/block.js";
import { Text } from "../values/text.js";
import { Steps } from "./steps.js";
import { LAST_TRAIL } from "./trail.js";

function Execution({ events }: { events: TrailEvent[] }) {
  const [{ capabilityId, actor, actorName, surface, executionId, correlationId }] = events as [TrailEvent];
  const subject = events.find((event) => event.subject)?.subject;
  const approvalId = events.map(({ data }) => ("approvalId" in data ? data.approvalId : undefined)).find(Boolean);
  return (
    <section class="card execution">
      <header>
        <h2>
          <Text text={capabilityId ?? (executionId ? "No capability found" : "Discovery")} />
        </h2>
        <span class="quiet">
          <Who person={{ id: actor.id, displayName: actorName }} />
          <Tenant of={actor} /> through {SURFACE_NAMES[surface]}
        </span>
        <span class="links">
          {approvalId && <Link to={href(`/approvals/${encodeURIComponent(approvalId)}`)}>Request</Link>}
          {executionId && <Link to={href("/timeline", { executionId })}>Execution</Link>}
          {correlationId && <Link to={href("/timeline", { correlationId })}>Correlation</Link>}
        </span>
      </header>
      {subject && (
        <code class="subject prose">
          <LongText text={subject} />
        </code>
      )}
      <Steps events={events} />
    </section>
  );
}

function byExecution(events: TrailEvent[]): [string, TrailEvent[]][] {
  const groups = new Map<string, TrailEvent[]>();
  for (const event of events) {
    const id = event.executionId ?? event.key;
    groups.set(id, [...(groups.get(id) ?? []), event]);
  }
  return [...groups];
}

export function Timeline({ route: { query } }: { route: PageRoute }) {
  const { executionId, correlationId, after } = query;
  const subject = { executionId, correlationId };
  const page = useLoad(
    { ...subject, after },
    (signal) => gather((after) => api.trail.list({ ...subject, after, order: "oldest" }, { signal }), after),
    2 * LIVE_MS,
  );
  return (
    <div class="view narrow">
      <Link class="button subtle" to={recall(LAST_TRAIL) ?? href("/audit")} back>
        <Icon name="back" /> Audit trail
      </Link>
      <header>
        <div>
          <h1>Timeline</h1>
          <p class="quiet">
            {executionId ? "Execution" : "Correlation"}{" "}
            <code>
              <Text text={executionId ?? correlationId ?? ""} />
            </code>
          </p>
        </div>
        <a class="button" href={href("/api/export", subject)} download>
          <Icon name="download" /> Export
        </a>
      </header>
      <Await of={page}>
        {({ items, next }) => (
          <>
            {byExecution(items).map(([id, events]) => (
              <Execution key={id} events={events} />
            ))}
            {items.length === 0 && (
              <Empty icon="search" title="No events">
                Nothing that you may see has this id.
              </Empty>
            )}
            <Pager after={after} next={next} to={(cursor) => href("/timeline", { ...subject, after: cursor })} />
          </>
        )}
      </Await>
    </div>
  );
}
