// What the keys do to an agent's work: start it, answer it, read its diff and land it.

import { messageOf } from "../../contract/errors.js";
import type { Agent } from "../../contract/schemas/agent.js";
import type { WorkDiff } from "../../contract/schemas/worktree.js";
import { exactly, questionText, wholeQuestion } from "../../contract/text.js";
import type { Item } from "../fleet/model.js";
import { type Action, asks, type Controls } from "./controls.js";
import { confirmDialog, type Dialog, pagerDialog, textDialog } from "./dialogs.js";
import { paragraph, type Style, type StyledLine } from "./line.js";
import { breakUp } from "./tool-call.js";

const LINE_STYLES: Record<string, Style> = { "+": "good", "-": "bad", "@": "accent", d: "bold" };

/** A long line goes on in the next row, so that none of what would land is out of sight. */
function diffLines({ patch, truncated }: WorkDiff, width: number): StyledLine[] {
  if (patch === "") return [[["It has changed nothing.", "faint"]]];
  const rows = patch
    .trimEnd()
    .split("\n")
    .flatMap((line) =>
      breakUp(exactly(line.replaceAll("\t", "    ")), width).map(
        (row): StyledLine => [[row, LINE_STYLES[line[0] ?? ""]]],
      ),
    );
  return truncated ? [...rows, [["The rest is left out: the diff is over 8 MiB.", "alert"]]] : rows;
}

function diffDialog({ client, diffsShown, redraw }: Controls, path: string, target: string): Dialog {
  let lines = (_width: number): StyledLine[] => [[["Reading…", "faint"]]];
  let shown: { width: number; rows: StyledLine[] } | undefined;
  void client
    .call("worktree.diff", { target })
    .then(
      (diff) => (width: number) => {
        // Only as it is drawn: the dialog may have been closed before the answer came.
        diffsShown.set(target, diff.digest);
        return diffLines(diff, width);
      },
      (error) => (width: number) => paragraph(messageOf(error), width, "bad"),
    )
    .then((read) => {
      [lines, shown] = [read, undefined];
      redraw();
    });
  return pagerDialog({
    title: [[`The work of ${path}`, "bold"]],
    body(width) {
      if (shown?.width !== width) shown = { width, rows: lines(width) };
      return shown.rows;
    },
  });
}

/** Shows each question whole, and then takes its answer. */
function answerDialog(controls: Controls, agent: Agent, answers: string[] = []): Dialog {
  const { client, perform, open } = controls;
  const { uuid: target, path, questions = [] } = agent;
  const question = questions[answers.length];
  const submit = (text: string) => {
    const given = [...answers, text];
    if (given.length < questions.length) open(answerDialog(controls, agent, given));
    else
      perform(client.call("agent.answer", { target, answers: given, questions: agent.questions }), `Answered ${path}.`);
  };
  const input = () => textDialog(`Answer ${path}: ${question ? questionText(question, 200) : ""}`, "answer", submit);
  if (!question || (!question.plan && question.text.length < 60)) return input();
  return pagerDialog({
    title: [[`${path} ${question.plan ? "has a plan" : "asks"}`, "bold"]],
    body: (width) => paragraph(wholeQuestion(question), width),
    choices: [["a", "answer", () => open(input())]],
  });
}

export function startAction({ client, perform, open }: Controls, scope: string): Action {
  const start = (path: string) => (prompt: string) =>
    perform(
      client.call("agent.run", { path, prompt: prompt || undefined, cwd: process.cwd() }),
      ({ agent }) => `Started ${agent.path}.`,
    );
  const askPrompt = (path: string) => open(textDialog(`The first prompt for ${path} (optional)`, "start", start(path)));
  return asks("c", "new agent", () =>
    textDialog(`The path of a new agent, in ${process.cwd()}`, "next", askPrompt, scope && `${scope}/`),
  );
}

export function workActions(controls: Controls, item: Item | undefined): Action[] {
  if (item?.kind !== "agent" && item?.kind !== "task") return [];
  const { client, diffsShown, perform } = controls;
  const { path } = item;
  const [agent, task] = item.kind === "agent" ? [item.agent] : [undefined, item.task];
  const target = task ? task.agent_id : agent?.worktree && !agent.pool && agent.uuid;
  const canLand = task
    ? ["ready", "failed"].includes(task.status)
    : ["idle", "parked", "ended"].includes(`${agent?.status}`);
  const land = (target: string) =>
    perform(
      client.call("worktree.land", { target, digest: diffsShown.get(target) }),
      ({ branch, changed }) => (changed ? `Landed ${path} on ${branch}.` : `${path} changed nothing.`),
      `Landing ${path}…`,
    );
  const retry = () => perform(client.call("task.retry", { targets: [`/${path}`] }), `${path} starts afresh.`);
  return [
    agent?.blocked_kind === "question" && asks("a", "answer", () => answerDialog(controls, agent)),
    target && asks("d", "diff", () => diffDialog(controls, path, target)),
    target && canLand && asks("l", "land", () => confirmDialog(`Check and land ${path}?`, () => land(target))),
    task?.status === "failed" &&
      asks("r", "retry", () => confirmDialog(`Discard its work, and start ${path} afresh?`, retry)),
  ].flatMap((action) => action || []);
}
