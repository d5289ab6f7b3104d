// What the keys do to the selected row.

import type { Approval, RuleScope } from "../../contract/schemas/approval.js";
import { ruleText } from "../../contract/text.js";
import { hasEnded, type Item } from "../fleet/model.js";
import { type Action, asks, type Controls, does } from "./controls.js";
import { confirmDialog, pagerDialog, reviewDialog, textDialog } from "./dialogs.js";
import type { StyledLine } from "./line.js";
import { startAction, workActions } from "./work-actions.js";

function approvalActions({ client, perform, model }: Controls, approval: Approval): Action[] {
  const { id, path, summary } = approval;
  const approve = () => perform(client.call("approval.approve", { id }), `Approved for ${path}.`);
  const always = (scope: RuleScope) =>
    perform(client.call("approval.approve", { id, always: scope }), ({ rules }) =>
      [`Approved for ${path}.`, ...rules.map((rule) => `Saved ${ruleText(rule)}`)].join(" "),
    );
  const deny = (reason: string) =>
    perform(client.call("approval.deny", { id, reason: reason || undefined }), `Denied for ${path}.`);
  const saveRule = asks("a", "always", () =>
    reviewDialog(approval, [
      ["a", "always for this agent", () => always("agent")],
      ["p", "always in its project", () => always("project")],
    ]),
  );
  return [
    asks("y", "approve", () => reviewDialog(approval, [["y", "approve this call", approve]])),
    ...(model.isElsewhere(approval) ? [] : [saveRule]),
    asks("n", "deny", () => textDialog(`Tell ${path} why not (optional): ${summary}`, "deny", deny)),
  ];
}

function itemActions({ client, perform, attach }: Controls, item: Item): Action[] {
  const { key: target, path } = item;
  const confirmed = (label: string, question: string, work: () => Promise<unknown>, done: string) =>
    asks("x", label, () => confirmDialog(question, () => perform(work(), done)));
  const kill = (what: string, pattern: string) =>
    confirmed("kill", `Kill ${what}?`, () => client.call("agent.kill", { targets: [pattern] }), `Killed ${what}.`);

  switch (item.kind) {
    case "approval":
    case "task":
      return [];
    case "group":
      return [kill(`every agent under ${path}`, `/${path}/**`)];
    case "agent": {
      const send = (prompt: string) =>
        prompt && perform(client.call("agent.send", { target, prompt }), `Sent to ${path}.`);
      const interrupt = () => perform(client.call("agent.interrupt", { target }), `Interrupted ${path}.`);
      return [
        ...(item.agent.status === "queued" || item.agent.pool ? [] : [does("enter", "attach", () => attach(target))]),
        asks("s", "send", () => textDialog(`Send to ${path}`, "send", send)),
        ...(["working", "blocked"].includes(item.agent.status) ? [does("i", "interrupt", interrupt)] : []),
        kill(path, target),
      ];
    }
    case "run": {
      const stop = () => client.call("loop.run.stop", { name: item.run.loop, id: item.run.id });
      return [confirmed("stop", `Stop the run ${path} and its agents?`, stop, `Stopped ${path}.`)];
    }
    case "loop": {
      const verb = item.loop.status === "paused" ? "resume" : "pause";
      const start = () => perform(client.call("loop.run.start", { name: path }), `Started a run of ${path}.`);
      return [
        asks("r", "run now", () => confirmDialog(`Run ${path} now?`, start)),
        does("p", verb, () => perform(client.call(`loop.${verb}`, { names: [path] }), `${path} is ${verb}d.`)),
      ];
    }
  }
}

export const actionsFor = (controls: Controls, item?: Item, approval?: Approval): Action[] => [
  ...(approval ? approvalActions(controls, approval) : []),
  ...workActions(controls, item),
  ...(item && !hasEnded(item) ? itemActions(controls, item) : []),
  startAction(controls, item?.kind === "group" ? item.path : ""),
];

const HELP = [
  ["↑ ↓  k j", "Select. Also pgup, pgdn, home and end."],
  ["← →", "Fold and unfold"],
  ["space", "Give the panel the whole screen, and back"],
  ["tab", "Go to the next approval, blocked agent, or task that is ready or failed"],
  ["/", "Filter by path, status or provider; esc shows all again"],
  ["", ""],
  ["enter", "Attach. To come back: ctrl+b, then d (tmux) or q (herdr)"],
  ["c", "Start an agent"],
  ["s  a", "Send a prompt; answer a question or a plan"],
  ["i", "Interrupt the open turn"],
  ["d  l", "Read the diff of a task or a worktree; check and land it"],
  ["x", "Kill an agent or a group, or stop a run"],
  ["", ""],
  ["y", "Read the whole tool call; y again approves it"],
  ["a", "Read it; then a allows it always for its agent, and p for its project"],
  ["n", "Deny it, with a reason for the agent"],
  ["r", "Run a loop now, or retry a task that failed"],
  ["p", "Pause or resume a loop"],
  ["q", "Quit. The agents carry on."],
] as const;

export const helpDialog = () =>
  pagerDialog({
    title: [["Keys", "bold"]],
    body: () => HELP.map(([keys, meaning]): StyledLine => [[keys.padEnd(11), "key"], [meaning]]),
  });
