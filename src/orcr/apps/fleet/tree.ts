import type { Status } from "../../contract/agent.js";
import { scopeOf } from "../../contract/paths.js";
import { hasEnded, type Item, type Model, ofApproval, placeOf } from "./model.js";

export type Counts = Partial<Record<Status, number>>;

export interface TreeRow {
  item: Item;
  /** The lines that join it to its parent. */
  guide: string;
  parent?: string;
  /** The agents beneath it. */
  below: Counts;
  hasChildren: boolean;
  folded: boolean;
  /** Its place in the queue, from 1. */
  place?: number;
}

export interface FleetTree {
  rows: TreeRow[];
  counts: Counts;
}

interface TreeNode {
  item: Item;
  children: TreeNode[];
  below: Counts;
  up?: TreeNode;
}

const GROUP = "group:";
const byPath = new Intl.Collator("en", { numeric: true }).compare;

/** Nests by path, and puts an agent under its task, or the one that started it, with which it shares a scope. */
function nest(items: Item[]): TreeNode {
  const newNode = (item: Item): TreeNode => ({ item, children: [], below: {} });
  const newGroup = (path: string) => newNode({ kind: "group", key: `${GROUP}${path}`, path });
  const root = newGroup("");
  const byKey = new Map(items.map((item) => [item.key, newNode(item)]));
  const taskOf = new Map(
    items.flatMap((item) => (item.kind === "task" ? [[item.task.agent_id, byKey.get(item.key)] as const] : [])),
  );
  const atPath = new Map([["", root]]);
  for (const node of byKey.values()) {
    const { item } = node;
    if (!atPath.has(item.path) || (!hasEnded(item) && !taskOf.has(item.key))) atPath.set(item.path, node);
  }
  // Groups join the map as they are needed, and so get their own turn.
  for (const node of byKey.values()) {
    const { item } = node;
    const scope = scopeOf(item.path);
    const starter = item.kind === "agent" ? byKey.get(item.agent.parent_id ?? "") : undefined;
    node.up = taskOf.get(item.key) ?? (starter && scopeOf(starter.item.path) === scope ? starter : atPath.get(scope));
    if (!node.up) {
      node.up = newGroup(scope);
      atPath.set(scope, node.up);
      byKey.set(node.up.item.key, node.up);
    }
    node.up.children.push(node);
  }
  for (const { item, up } of byKey.values()) {
    if (item.kind !== "agent") continue;
    for (let node = up; node; node = node.up) node.below[item.agent.status] = (node.below[item.agent.status] ?? 0) + 1;
  }
  return root;
}

/** Whatever its row may give as its status, its provider or its place. */
function factsOf(item: Item) {
  if (item.kind === "agent") return [item.agent.status, item.agent.exit_reason, item.agent.agent, placeOf(item.agent)];
  if (item.kind === "task") return [item.kind, item.task.status, item.task.agent];
  if (item.kind === "loop") return [item.kind, item.loop.status, item.loop.end_reason];
  return item.kind === "run" ? [item.kind, item.run.status] : [];
}

function matches(item: Item, filter: string): boolean {
  const words = [item.path, ...factsOf(item)].join(" ").toLowerCase();
  return filter.split(" ").every((word) => words.includes(word));
}

/** Pending approvals first, then the agents, then the loops. */
export function buildTree(model: Model, folded: ReadonlySet<string>, filter: string): FleetTree {
  const items = [...model.items.values()];
  const counts: Counts = {};
  const places = new Map<string, number>();
  for (const item of items) {
    if (item.kind !== "agent") continue;
    counts[item.agent.status] = (counts[item.agent.status] ?? 0) + 1;
    if (item.agent.status === "queued" && !item.agent.pool) places.set(item.key, places.size + 1);
  }

  const rows = model.approvals.map((approval): TreeRow => {
    return { item: ofApproval(approval), guide: "", below: {}, hasChildren: false, folded: false };
  });
  const isLoop = ({ item }: TreeNode) => Number(item.kind === "loop");
  const addChildren = (parent: TreeNode, indent?: string) => {
    parent.children.sort((a, b) => isLoop(a) - isLoop(b) || byPath(a.item.path, b.item.path));
    for (const node of parent.children) {
      const { item, below, children } = node;
      const last = node === parent.children.at(-1);
      const guide = indent === undefined ? "" : `${indent}${last ? "└" : "├"} `;
      const hasChildren = children.length > 0;
      const row = { item, guide, below, hasChildren, folded: hasChildren && !filter && folded.has(item.key) };
      rows.push({ ...row, parent: parent.up && parent.item.key, place: places.get(item.key) });
      if (!row.folded) addChildren(node, indent === undefined ? "" : `${indent}${last ? " " : "│"} `);
    }
  };
  addChildren(nest(filter ? items.filter((item) => matches(item, filter)) : items));
  return { rows, counts };
}
