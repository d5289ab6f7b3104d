// What the fleet's screens have in common: their addresses, their headings and the look of a status.
import type { ComponentChildren } from "preact";
import { cellsOf, type Style } from "../fleet/cells.js";
import type { Item } from "../fleet/model.js";
import { Await, ago, Badge, fullTime, href, Icon, Link, type Loaded, Notice, now, Text, type Tone } from "./kit.js";

export const at = (path = "", query?: Record<string, string | undefined>) => href(`/fleet${path}`, query);

/** Where Back leads from whatever is open. */
export const lastList = { address: at() };

export function addressOf(item: Item): string {
  if (item.kind === "agent") return at(`/agent/${item.key}`);
  if (item.kind === "approval") return at(`/request/${item.key}`);
  if (item.kind === "group") return at("", { q: `${item.path}/` });
  return at(`/${item.kind === "task" ? "task" : "loop"}/${item.path}`);
}

const TONES: Partial<Record<Style, Tone>> = {
  good: "good",
  warn: "warn",
  alert: "warn",
  bad: "bad",
  accent: "info",
  loop: "severe",
};

export const toneOf = (style: Style = "plain"): Tone => TONES[style] ?? "plain";

export function StatusBadge({ item }: { item: Item }) {
  const { look, status } = cellsOf({ item, below: {} });
  return <Badge tone={toneOf(look[1])}>{status}</Badge>;
}

export const When = ({ time }: { time: string }) => (
  <time class="quiet" title={fullTime(Date.parse(time))}>
    {ago(now() - Date.parse(time))}
  </time>
);

export const PoolWarnings = ({ warnings = [] }: { warnings?: string[] }) => (
  <>
    {warnings.map((warning) => (
      <Notice key={warning} tone="warn">
        Pooled agents may be left out. <Text text={warning} />
      </Notice>
    ))}
  </>
);

export function Segments(props: { current: string; names: string[]; to(name: string): string }) {
  return (
    <div class="segments">
      {props.names.map((name) => (
        <Link key={name} to={props.to(name)} current={name === props.current}>
          {name.charAt(0).toUpperCase() + name.slice(1)}
        </Link>
      ))}
    </div>
  );
}

export const FleetHeader = ({ current }: { current: string }) => (
  <header class="fleet-header">
    <h1>Fleet</h1>
    <Segments
      current={current}
      names={["agents", "tasks", "usage"]}
      to={(name) => at(name === "agents" ? "" : `/${name}`)}
    />
    <Link class="button primary" to={at("/new", { kind: current === "tasks" ? "task" : undefined })}>
      <span aria-hidden="true">+</span> New
    </Link>
  </header>
);

interface HeadingProps {
  title: string;
  badge?: ComponentChildren;
  facts?: (string | false | null | undefined)[];
  children?: ComponentChildren;
}

export const Heading = ({ title, badge, facts = [], children }: HeadingProps) => (
  <header class="heading">
    <Link class="button subtle leave" to={lastList.address} title="Back" back>
      <Icon name="back" />
    </Link>
    <h1>
      <Text text={title} /> {badge}
    </h1>
    <p class="quiet">
      <Text text={facts.filter(Boolean).join(" · ")} />
    </p>
    {children && <div class="tools">{children}</div>}
  </header>
);

/** On a phone the heading has the only way back, so there is one while its subject loads, or if that has gone. */
export function Opening<TData>(props: { title: string; of: Loaded<TData>; children(data: TData): ComponentChildren }) {
  return (
    <>
      {props.of.data === undefined && <Heading title={props.title} />}
      <Await of={props.of}>{props.children}</Await>
    </>
  );
}
