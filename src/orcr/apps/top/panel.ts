// The panel beside or under the tree: what is selected, and its pane or log.
import { homedir } from "node:os";
import type { Agent } from "../../contract/schemas/agent.js";
import type { Approval } from "../../contract/schemas/approval.js";
import { blockedOn, countsLine, until } from "../fleet/cells.js";
import { placeOf } from "../fleet/model.js";
import type { TreeRow } from "../fleet/tree.js";
import { fit, paragraph, type Style, type StyledLine, widthOf } from "./line.js";
import { toolCallLines } from "./tool-call.js";

export interface Size {
  width: number;
  height: number;
}

const MAX_REASON_ROWS = 3;
const home = `${homedir()}/`;

/** The room inside a box. */
export const inside = ({ width, height }: Size): Size => ({ width: width - 4, height: height - 2 });

export function box(title: StyledLine, body: readonly StyledLine[], size: Size, border: Style = "faint"): StyledLine[] {
  const { width, height } = inside(size);
  const heading = fit(title, Math.min(widthOf(title), width - 2));
  const rule = "─".repeat(Math.max(0, width - 1 - widthOf(heading)));
  const rows = Array.from(
    { length: height },
    (_, at): StyledLine => [["│ ", border], ...fit(body[at] ?? [], width), [" │", border]],
  );
  return [[["╭─ ", border], ...heading, [` ${rule}╮`, border]], ...rows, [[`╰${"─".repeat(width + 2)}╯`, border]]];
}

const titled = (name: string, ...facts: (string | null | undefined)[]): StyledLine => [
  [name, "bold"],
  ...facts.flatMap((fact): StyledLine => (fact ? [[` · ${fact}`, "faint"]] : [])),
];

export const approvalTitle = ({ path, tool, expires_at }: Approval): StyledLine =>
  titled(`${path} needs approval`, tool, `expires in ${until(expires_at)}`);

export const approvalBody = (approval: Approval, width: number): StyledLine[] => [
  ...toolCallLines(approval, width),
  [],
  ...[...approval.reasons, ...(approval.cwd ? [`In ${approval.cwd}`] : [])].flatMap((text) =>
    paragraph(text, width, "faint"),
  ),
];

function agentIntro(agent: Agent, { place }: TreeRow, width: number): StyledLine[] {
  if (agent.held) return paragraph(agent.held, width, "warn");
  if (place) return paragraph(`Number ${place} in the queue. It starts when a slot is free.`, width, "faint");
  if (agent.blocked_kind) return paragraph(`Blocked (${agent.blocked_kind}): ${blockedOn(agent)}`, width, "alert");
  return agent.error ? paragraph(agent.error, width, "bad") : [];
}

function describe(row: TreeRow, width: number): [title: StyledLine, intro: StyledLine[]] {
  const { item } = row;
  if (item.kind === "agent") {
    const { agent, model, permissions, cwd } = item.agent;
    const folder = cwd.startsWith(home) ? `~/${cwd.slice(home.length)}` : cwd;
    return [
      titled(item.path, agent, model, permissions, placeOf(item.agent), folder),
      agentIntro(item.agent, row, width),
    ];
  }
  if (item.kind === "run") return [titled(item.path, "log"), []];
  if (item.kind !== "loop") return [titled(item.path), [countsLine(row.below)]];
  const { cron, once_at, tz, argv } = item.loop;
  return [titled(item.path, cron ?? once_at, tz), paragraph(`$ ${argv.join(" ")}`, width, "accent")];
}

/** A pane is often mostly empty, with a prompt at its foot. */
const lastRows = (text: string, count: number): StyledLine[] =>
  count > 0
    ? text
        .replace(/\n(?:[ \t]*\n){2,}/g, "\n\n")
        .split("\n")
        .slice(-count)
        .map((row) => [[row]])
    : [];

export function panel(row: TreeRow, approval: Approval | undefined, preview: string, size: Size): StyledLine[] {
  const { width, height } = inside(size);
  if (approval) {
    const body = approvalBody(approval, width).slice(0, height);
    const more = toolCallLines(approval, width).length - height;
    if (more > 0) body[height - 1] = [[`… ${more + 1} more rows: press y to read them all`, "alert"]];
    return box(approvalTitle(approval), body, size, "warn");
  }
  const [title, intro] = describe(row, width);
  const shown = intro.slice(0, MAX_REASON_ROWS);
  return box(title, [...shown, ...lastRows(preview, height - shown.length)], size);
}
