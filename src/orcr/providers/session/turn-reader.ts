import type { Question } from "../../contract/schemas/agent.js";
import { linesFrom } from "../../system/lines.js";
import type { Driver, TranscriptRecord } from "../driver.js";
import { planQuestion } from "../questions.js";
import type { Signal, TurnOutcome } from "../signal.js";
import { addText, answerOf, endWith, setAnswerAside, setMessageAside } from "./answer.js";
import { recordsIn } from "./checked.js";
import type { PermissionTracker } from "./requests.js";
import type { OpenTurn, SessionState } from "./state.js";
import type { SubagentTracker } from "./subagents.js";
import { countUsage } from "./usage.js";

/**
 * Reads the open turn from the transcript, and closes it. Records count only under that turn's own id, so a transcript
 * that lags or runs ahead never lends it another turn's answer.
 */
export class TurnReader {
  constructor(
    private readonly driver: Driver,
    private readonly state: SessionState,
    private readonly signals: Signal[],
    private readonly requests: PermissionTracker,
    private readonly subagents: SubagentTracker,
  ) {}

  /** Reads as far as the open turn goes. */
  read(): void {
    const { state, driver } = this;
    const { turn, transcript } = state;
    if (!turn || !transcript) return;
    for (const usage of turn.usage?.splice(0) ?? []) this.signals.push({ type: "usage", usage });
    const marks = [...turn.ids, ...(driver.refusalMark ? [driver.refusalMark] : [])];
    for (const line of linesFrom(transcript, state.transcriptOffset)) {
      // A resumed conversation can be long, and its old turns need no parsing.
      if (turn.reading === undefined && !marks.some((mark) => line.text.includes(mark))) continue;
      for (const record of recordsIn(driver, line.text)) {
        if (record.type !== "turn") {
          if (state.turn && belongsTo(turn, record)) this.apply(turn, record);
        } else if (!enter(turn, record) && turn.reading !== undefined) {
          // A later prompt's records wait for its hook.
          return;
        }
      }
      if (turn.reading !== undefined || !state.turn) state.transcriptOffset = line.end;
      if (!state.turn) return;
    }
  }

  /** Counts the tokens of a command that has just run. */
  readCommand(): void {
    const { state, driver } = this;
    // Until a turn has been read, the transcript may hold those of an earlier launch.
    if (!driver.recordsCommands || !state.transcript || state.transcriptOffset === 0) return;
    const spent: Signal[] = [];
    for (const line of linesFrom(state.transcript, state.transcriptOffset)) {
      for (const record of recordsIn(driver, line.text)) {
        if (record.type === "prompt") return;
        if (record.type === "usage") spent.push({ type: "usage", usage: record.usage });
        if (record.type !== "completed" || spent.length === 0) continue;
        this.signals.push(...spent.splice(0));
        state.transcriptOffset = line.end;
      }
    }
  }

  /** Closes a turn that the program saw through, as whatever it came to. */
  finish(turn: OpenTurn): void {
    if (turn.refusal !== undefined) {
      this.signals.push(...setAnswerAside(turn));
      this.close("refused", turn.refusal);
    } else this.close(answerOf(turn).trim() !== "" || turn.usedTools ? "completed" : "unanswered");
  }

  /** With no outcome, the listener has ended the turn itself and is not told. */
  close(outcome: TurnOutcome | undefined, text?: string): void {
    const { state, signals } = this;
    const { turn } = state;
    if (!turn) return;
    this.subagents.read();
    this.requests.dropAll(outcome === "interrupted");
    if (state.dialog) signals.push({ type: "unblocked" });
    this.subagents.endTurn(outcome === "completed");
    // Before the turn's end, or an agent that is cleaned up once it has answered would go with its question open.
    if (outcome === "completed" && turn.question !== undefined) {
      signals.push({
        type: "blocked",
        kind: "question",
        detail: turn.question,
        takesPrompts: true,
        questions: turn.questions,
      });
    }
    const plan = outcome === "completed" ? turn.plan : undefined;
    if (plan) signals.push(planBlock(plan));
    Object.assign(state, { turn: undefined, plan, dialog: plan && "question", lastTurnId: turn.reading });
    state.wasInterrupted = outcome === "interrupted";
    if (outcome) signals.push({ type: "turn_closed", outcome, text: text ?? answerOf(turn) });
  }

  private apply(turn: OpenTurn, record: Exclude<TranscriptRecord, { type: "turn" }>): void {
    const { signals } = this;
    switch (record.type) {
      case "prompt":
        signals.push(...setAnswerAside(turn));
        turn.unheard = (turn.unheard ?? 0) - 1;
        turn.question = turn.plan = turn.refusal = undefined;
        break;
      case "absorbed":
        turn.queued = Math.max(0, turn.queued - 1);
        break;
      case "text":
        addText(turn, record.message, record.text);
        break;
      case "plan":
        addText(turn, record.message, record.text);
        turn.plan = planQuestion(record.text);
        break;
      case "call":
        turn.usedTools = true;
        if ((record.message ?? turn.message) === turn.message) signals.push(...setMessageAside(turn));
        break;
      case "question":
        turn.question = record.text;
        turn.questions = record.questions;
        break;
      case "usage":
        signals.push(...countUsage(turn, record.message, record.usage));
        break;
      case "started":
        this.requests.started(record);
        break;
      case "result":
        turn.usedTools = true;
        this.requests.settled(record.call, { allowed: !record.refused, by: record.by });
        break;
      case "refused":
        this.refuse(turn, record.words);
        break;
      case "stopped":
        turn.refusal = record.words;
        break;
      case "completed":
        endWith(turn, record.text);
        turn.lingering = this.stillDue(turn, record.subagents);
        if (!turn.lingering) this.finish(turn);
        break;
      case "interrupted":
        this.close("interrupted");
        break;
      case "failed":
        if (!record.cutOff) signals.push(...setAnswerAside(turn));
        this.close("failed");
        signals.push({ type: "blocked", kind: record.kind, detail: record.detail, takesPrompts: true });
        break;
    }
  }

  /** A refused steering prompt leaves the work that it was meant to steer running. */
  private refuse(turn: OpenTurn, words: string): void {
    turn.refusal = words;
    if (turn.queued > 0 && turn.reading !== undefined) turn.queued--;
    else if (turn.lingering && turn.reading !== turn.ids.at(-1)) turn.ids.pop();
    else this.finish(turn);
  }

  private stillDue(turn: OpenTurn, reportsDue: number | undefined): OpenTurn["lingering"] {
    if (reportsDue || turn.queued > 0 || turn.reading !== turn.ids.at(-1)) return "follow_up";
    if (reportsDue === undefined && this.state.subagents.length > 0) return "subagents";
    return this.driver.refusalOnScreen && (turn.unheard ?? 0) > 0 ? "refusal" : undefined;
  }
}

export const planBlock = (plan: Question): Signal => ({
  type: "blocked",
  kind: "question",
  detail: "It has a plan.",
  takesPrompts: false,
  questions: [plan],
});

/** A refused prompt may be recorded under no turn's id, and is then known by its time. */
function belongsTo({ reading, openedAt }: OpenTurn, record: TranscriptRecord): boolean {
  if (reading !== undefined) return true;
  return record.type === "refused" && record.at !== undefined && openedAt !== undefined && record.at >= openedAt;
}

function enter(turn: OpenTurn, { id, queued }: { id: string; queued?: boolean }): boolean {
  if (queued && turn.reading !== undefined && !turn.ids.includes(id)) {
    turn.ids.push(id);
    turn.queued = 0;
  }
  if (!turn.ids.includes(id)) return false;
  turn.reading = id;
  turn.lingering = undefined;
  return true;
}
