// Small pieces that every view uses.
import type { ComponentChildren } from "preact";
import type { ApprovalSummary, Person } from "./api.js";
import { Icon, type IconName } from "./icons.js";
import type { Loaded } from "./load.js";
import { Link } from "./router.js";
import { Text } from "./values/text.js";

export type Tone = "good" | "warn" | "bad" | "severe" | "info" | "plain";

export const Badge = ({ tone = "plain", children }: { tone?: Tone; children: ComponentChildren }) => (
  <span class={`badge ${tone}`}>{children}</span>
);

const RISK_TONES = { low: "plain", medium: "info", high: "warn", critical: "bad" } as const;

export const Risk = ({ risk }: Pick<ApprovalSummary, "risk">) => <Badge tone={RISK_TONES[risk]}>{risk} risk</Badge>;

export const SURFACE_NAMES = { direct: "Direct", aiSdk: "AI SDK", mcp: "MCP", workflow: "Workflow", test: "Test" };
export const SURFACES = Object.keys(SURFACE_NAMES) as ApprovalSummary["surface"][];

export const counted = (count: number, noun: string) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

/** A display name is its owner's choice, so the id always stands beside it. */
export const Who = ({ person: { id, displayName } }: { person: Pick<Person, "id" | "displayName"> }) => (
  <span class="who">
    <Text text={displayName ?? id} />
    {displayName !== undefined && (
      <span class="quiet">
        {" "}
        <Text text={id} />
      </span>
    )}
  </span>
);

/** Two tenants may each have an actor with the same id. */
export const Tenant = ({ of: { tenant } }: { of: Pick<Person, "tenant"> }) =>
  tenant === undefined ? null : (
    <span class="quiet">
      {" "}
      in <Text text={tenant} />
    </span>
  );

export const Empty = (props: { icon: IconName; title: string; children?: ComponentChildren }) => (
  <div class="empty">
    <span class="empty-icon">
      <Icon name={props.icon} />
    </span>
    <h2>{props.title}</h2>
    <p>{props.children}</p>
  </div>
);

export const Notice = ({ tone, children }: { tone: Tone; children: ComponentChildren }) => (
  <p class={`notice ${tone}`} role={tone === "bad" ? "alert" : undefined}>
    <Icon name={tone === "plain" ? "lock" : "warning"} />
    <span>{children}</span>
  </p>
);

/** Shows what has loaded, or why nothing has. */
export function Await<TData>({ of, children }: { of: Loaded<TData>; children(data: TData): ComponentChildren }) {
  const { data, error } = of;
  if (data !== undefined) {
    return (
      <>
        {error && <Notice tone="warn">This may be out of date. {error.message}</Notice>}
        {children(data)}
      </>
    );
  }
  if (!error) return <div class="loading" role="status" aria-label="Loading" />;
  return (
    <Empty icon={error.status === 404 ? "search" : "warning"} title={error.status === 404 ? "Not found" : "Not loaded"}>
      <Text text={error.message} />
    </Empty>
  );
}

export function Pager({ after, next, to }: { after?: string; next?: string; to(after?: string): string }) {
  if (!after && !next) return null;
  return (
    <div class="pager">
      {after && (
        <Link class="button" to={to()}>
          <Icon name="back" /> First page
        </Link>
      )}
      {next && (
        <Link class="button" to={to(next)}>
          Next page <Icon name="forward" />
        </Link>
      )}
    </div>
  );
}
