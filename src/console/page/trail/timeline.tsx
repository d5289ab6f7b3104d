import type { Page, TrailEvent } from "../../wire.js";
import { apiHref, LIVE_MS, useApi } from "../api.js";
import { fullTime, secondOf } from "../clock.js";
import { Icon } from "../icons.js";
import { Await, Badge, Empty, Pager, SURFACE_NAMES } from "../parts.js";
import { href, Link, type Route } from "../router.js";
import { Text } from "../values/text.js";
import { kindOf, summaryOf } from "./events.js";

const STANCE_TONES: Record<string, "good" | "warn"> = { allow: "good", "require-approval": "warn" };

function Step({ event }: { event: TrailEvent }) {
  const { label, tone } = kindOf(event.type);
  const stances = "policyDecisions" in event.data ? event.data.policyDecisions : [];
  return (
    <li class={`step ${tone}`}>
      <span>
        <strong>{label}</strong>{" "}
        <span class="quiet">
          <Text text={summaryOf(event)} />
        </span>
      </span>
      <time class="quiet" title={fullTime(event.timestamp)}>
        {secondOf(event.timestamp)}
      </time>
      {stances.length > 0 && (
        <span class="badges">
          {stances.map(({ policy, phase, decision, shadow }) => (
            <Badge key={policy + phase} tone={shadow ? "plain" : (STANCE_TONES[decision] ?? "bad")}>
              <Text text={`${policy}: ${decision}${shadow ? " (shadow)" : ""}`} />
            </Badge>
          ))}
        </span>
      )}
    </li>
  );
}

export const Steps = ({ events }: { events: TrailEvent[] }) => (
  <ol class="steps">
    {events.map((event) => (
      <Step key={event.key} event={event} />
    ))}
  </ol>
);

function Execution({ events }: { events: TrailEvent[] }) {
  const [{ capabilityId, actor, surface, executionId, correlationId }] = events as [TrailEvent];
  const approvalId = events.map(({ data }) => ("approvalId" in data ? data.approvalId : undefined)).find(Boolean);
  return (
    <section class="card execution">
      <header>
        <h2>
          <Text text={capabilityId ?? "Discovery"} />
        </h2>
        <span class="quiet">
          <Text text={actor.id} /> through {SURFACE_NAMES[surface]}
        </span>
        <span class="links">
          {approvalId && <Link to={href(`/approvals/${encodeURIComponent(approvalId)}`)}>Request</Link>}
          {executionId && <Link to={href("/timeline", { executionId })}>Execution</Link>}
          {correlationId && <Link to={href("/timeline", { correlationId })}>Correlation</Link>}
        </span>
      </header>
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

export function Timeline({ route: { query } }: { route: Route }) {
  const { executionId, correlationId, after } = query;
  const subject = { executionId, correlationId };
  const page = useApi<Page<TrailEvent>>(apiHref("/events", { ...subject, after, order: "oldest" }), 2 * LIVE_MS);
  return (
    <div class="view narrow">
      <Link class="button subtle" to={href("/audit")}>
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
        <a class="button" href={apiHref("/export", subject)} download>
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
