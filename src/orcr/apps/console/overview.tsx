// What needs the owner, and then the tree of agents, tasks and loops.
import { useState } from "preact/hooks";
import { formatDuration } from "../../../duration.js";
import { blockedOn, cellsOf, countsLine, nameOf, type StyledLine } from "../fleet/cells.js";
import { hasEnded, type Item, ofAgent } from "../fleet/model.js";
import { buildTree, type TreeRow } from "../fleet/tree.js";
import { RARELY_MS, useRead } from "./api.js";
import type { PageFeed } from "./feed.js";
import { addressOf, FleetHeader, PoolWarnings, toneOf, When } from "./frame.js";
import { Await, Badge, Empty, Icon, Link, now, SearchBox, Text, type Tone, useFold } from "./kit.js";

const Spans = ({ line }: { line: StyledLine }) => (
  <>
    {line.map(([text, style], index) => (
      <span key={index} class={`toned ${toneOf(style)}`}>
        <Text text={text} />
      </span>
    ))}
  </>
);

function wantOf(item: Item): [label: string, tone: Tone, text: string] {
  if (item.kind === "approval") return ["Approve?", "warn", item.approval.summary];
  if (item.kind === "agent") {
    const [question] = item.agent.questions ?? [];
    if (question) return [question.plan ? "Plan" : "Question", "info", question.text];
    return [`Blocked: ${item.agent.blocked_kind}`, "bad", blockedOn(item.agent) ?? ""];
  }
  const text = cellsOf({ item, below: {} }).note[0]?.[0] ?? "";
  return item.kind === "task" && item.task.status === "ready"
    ? ["Ready to land", "warn", text]
    : ["Failed", "bad", text];
}

function Need({ item }: { item: Item }) {
  const [label, tone, text] = wantOf(item);
  const { since } = cellsOf({ item, below: {} });
  const to = addressOf(item);
  return (
    <Link class={`need card ${tone}`} to={to} current={to === location.pathname}>
      <strong>
        <Text text={item.path} />
      </strong>
      {since && <When time={since} />}
      <Badge tone={tone}>{label}</Badge>
      <span class={item.kind === "approval" ? "gist command" : "gist"}>
        <Text text={text.slice(0, 300)} />
      </span>
      {item.kind === "approval" && item.approval.cwd && (
        <span class="where quiet">
          in <Text text={item.approval.cwd} />
        </span>
      )}
      {item.kind === "approval" && item.approval.targets.length > 0 && (
        <span class="where quiet">
          Real target: <Text text={item.approval.targets.join(", ")} />
        </span>
      )}
    </Link>
  );
}

function Needs({ items }: { items: Item[] }) {
  const { shown, more } = useFold(items.length, "item", 6, 50);
  if (items.length === 0) return null;
  return (
    <section class="needs" aria-label="Needs you">
      <h2>
        Needs you <span class="count">{items.length}</span>
      </h2>
      <div>
        {items.slice(0, shown).map((item) => (
          <Need key={item.key} item={item} />
        ))}
      </div>
      {more}
    </section>
  );
}

function Branch({ row, name, onFold }: { row: TreeRow; name: string; onFold?(): void }) {
  const { item, guide, folded, hasChildren, below } = row;
  const { look, status, since, provider, note } = cellsOf(row);
  const to = addressOf(item);
  const hidden = folded ? countsLine(below, false) : [];
  return (
    <li class={`branch ${item.kind} ${hasEnded(item) ? "over" : ""}`} style={{ "--depth": guide.length / 2 }}>
      {hasChildren && (
        <button type="button" class="fold" aria-label={`Fold ${item.path}`} aria-expanded={!folded} onClick={onFold}>
          <Icon name="forward" />
        </button>
      )}
      <Link to={to} current={item.kind !== "group" && to === location.pathname}>
        <span class="name clip">
          {!hasChildren && <span class={`dot ${toneOf(look[1])}`} />}
          <Text text={name} /> <span class="quiet">{item.kind === "task" ? "task" : provider}</span>
        </span>
        <span class="note clip">
          <Spans line={hidden.length > 0 ? hidden : note} />
        </span>
        {status && <Badge tone={toneOf(look[1])}>{status}</Badge>}
        {since && <time class="quiet">{formatDuration(Math.max(0, now() - Date.parse(since)))}</time>}
      </Link>
    </li>
  );
}

function Ended() {
  const listed = useRead("agent.ls", { status: "ended", limit: 50 }, RARELY_MS);
  return (
    <Await of={listed}>
      {({ agents }) => (
        <ul class="tree card">
          {agents.length === 0 && <li class="none quiet">No agent has ended.</li>}
          {agents.toReversed().map((agent) => (
            <Branch
              key={agent.uuid}
              name={agent.path}
              row={{ item: ofAgent(agent), guide: "", below: {}, hasChildren: false, folded: false }}
            />
          ))}
        </ul>
      )}
    </Await>
  );
}

export function Overview({ feed, filter, onFilter }: { feed: PageFeed; filter: string; onFilter(text: string): void }) {
  const [folded, setFolded] = useState<ReadonlySet<string>>(new Set());
  const [showsEnded, setShowsEnded] = useState(false);
  const tree = buildTree(feed.model, folded, filter.trim().toLowerCase());
  const rows = tree.rows.filter(({ item }) => item.kind !== "approval");
  const { shown, more } = useFold(rows.length, "row", 400, 1000);
  const fold = (key: string) =>
    setFolded(new Set(folded.has(key) ? [...folded].filter((other) => other !== key) : [...folded, key]));
  return (
    <div class="overview">
      <FleetHeader current="agents" />
      <PoolWarnings warnings={feed.model.pooled.warnings} />
      <Needs items={feed.model.needs()} />
      {feed.model.items.size === 0 ? (
        <Empty icon="screen" title="Nothing is running">
          Start an agent or a task with New.
        </Empty>
      ) : (
        <section aria-label="Tree">
          <div class="tally">
            <p>
              <Spans line={countsLine(tree.counts)} />
            </p>
            <SearchBox label="Filter by path, status or provider" value={filter} onSearch={onFilter} />
          </div>
          <ul class="tree card">
            {rows.length === 0 && <li class="none quiet">Nothing matches.</li>}
            {rows.slice(0, shown).map((row) => (
              <Branch key={row.item.key} row={row} name={nameOf(row)} onFold={() => fold(row.item.key)} />
            ))}
          </ul>
          {more}
        </section>
      )}
      <details class="ended" onToggle={(event) => setShowsEnded(event.currentTarget.open)}>
        <summary>Ended agents</summary>
        {showsEnded && <Ended />}
      </details>
    </div>
  );
}
