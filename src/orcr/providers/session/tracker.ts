import { shorten } from "../../contract/text.js";
import { linesFrom } from "../../system/lines.js";
import type { Driver, HookPayload, TranscriptRecord } from "../driver.js";
import type { Signal } from "../signal.js";
import { recordsIn } from "./checked.js";
import { callKey } from "./hook.js";
import { countUsage, type Note, type State, type Turn } from "./state.js";

const REMEMBERED_CALLS = 16;
const DETAIL_LENGTH = 200;

/**
 * Turns hooks, transcript records and notes into signals. Hooks open a turn and the transcript closes it. Records count
 * only under that turn's own id, so a transcript that lags or runs ahead never lends it another turn's answer.
 */
export class Tracker {
  readonly signals: Signal[] = [];

  constructor(
    private readonly driver: Driver,
    readonly state: State,
  ) {}

  hook(payload: Partial<HookPayload>): void {
    const { state } = this;
    const { hook_event_name: event, agent_id: subagent, tool_use_id: call } = payload;
    if (event === "PreToolUse" && call)
      state.calls = [...state.calls.slice(1 - REMEMBERED_CALLS), [callKey(payload), call]];
    if (subagent) {
      if (event === "SubagentStart") this.setSubagents([...new Set([...state.subagents, subagent])]);
      if (event === "SubagentStop") this.subagentStopped(subagent, payload.agent_transcript_path);
      return;
    }
    if (event === "SessionStart" || event === "UserPromptSubmit") this.noteSession(payload);
    if (event === "SessionStart" && this.driver.announcesStart) this.note({ type: "ready" });
    if (event === "UserPromptSubmit") this.prompted(payload.prompt_id ?? payload.turn_id ?? "", payload.prompt ?? "");
    if (event === "Stop" && state.turn?.ids.includes(payload.prompt_id ?? "")) {
      state.turn.stopText = payload.last_assistant_message ?? "";
    }
  }

  note(note: Note): void {
    const { state, signals } = this;
    switch (note.type) {
      case "ready":
        if (state.ready) break;
        this.note({ type: "dialog_gone" });
        state.ready = true;
        signals.push({ type: "ready" });
        break;
      case "dialog":
        if (state.dialog === note.kind || state.requests.length > 0) break;
        state.dialog = note.kind;
        signals.push({ type: "blocked", kind: note.kind, detail: note.detail, takesPrompts: false });
        break;
      case "dialog_gone":
        if (state.dialog) signals.push({ type: "unblocked" });
        state.dialog = undefined;
        break;
      case "typed":
        state.typed = { id: note.id, at: note.at };
        break;
      case "not_delivered":
        state.typed = undefined;
        break;
      case "command_ran":
        if (!state.typed) break;
        this.announce(note.text, state.turn !== undefined);
        if (!state.turn) signals.push({ type: "turn_closed", outcome: "completed", text: "", usage: [] });
        break;
      case "interrupted":
        this.readTranscript();
        this.close("interrupted");
        break;
      case "abandoned":
        this.close(undefined);
        break;
      case "request": {
        const { file, call, question } = note;
        // A new server can meet the waiting hook before it has read the last server's note of it.
        if (state.requests.some((open) => open.file === file)) break;
        const detail = shorten(
          call.command ?? call.paths?.join(", ") ?? call.url ?? call.host ?? call.tool,
          DETAIL_LENGTH,
        );
        state.dialog = undefined;
        state.requests.push({ file, question, call: state.calls.findLast(([key]) => key === note.key)?.[1] });
        if (!question) signals.push({ type: "permission", request: file, call });
        signals.push({ type: "blocked", kind: question ? "question" : "permission", detail, takesPrompts: false });
        break;
      }
      case "request_closed": {
        const request = state.requests.find(({ file }) => file === note.file);
        if (!request) break;
        state.requests = state.requests.filter((other) => other !== request);
        const { file, by, allowed } = note;
        if (!request.question) signals.push({ type: "permission_closed", request: file, by, allowed });
        if (state.requests.length === 0) signals.push({ type: "unblocked" });
        break;
      }
    }
  }

  end(signal: Signal): void {
    this.readTranscript();
    this.dropRequests();
    this.state.ended = true;
    this.signals.push(signal);
  }

  /** Reads as far as the open turn goes. */
  readTranscript(): void {
    const { state } = this;
    const { turn, transcript } = state;
    if (!turn || !transcript) return;
    for (const line of linesFrom(transcript, state.transcriptOffset)) {
      // A resumed conversation can be long, and its old turns need no parsing.
      if (turn.reading === undefined && !turn.ids.some((id) => line.text.includes(id))) continue;
      for (const record of recordsIn(this.driver, line.text)) {
        if (record.type !== "turn") {
          if (turn.reading !== undefined && state.turn) this.apply(turn, record);
        } else if (!this.enter(turn, record) && turn.reading !== undefined) {
          // A later prompt's records wait for its hook.
          return;
        }
      }
      if (turn.reading !== undefined) state.transcriptOffset = line.end;
      if (!state.turn) return;
    }
  }

  private enter(turn: Turn, { id, queued }: { id: string; queued?: boolean }): boolean {
    if (queued && turn.reading !== undefined && !turn.ids.includes(id)) {
      turn.ids.push(id);
      turn.queued = 0;
    }
    if (!turn.ids.includes(id)) return false;
    turn.reading = id;
    turn.lingering = undefined;
    return true;
  }

  private apply(turn: Turn, record: Exclude<TranscriptRecord, { type: "turn" }>): void {
    switch (record.type) {
      case "absorbed":
        turn.queued = Math.max(0, turn.queued - 1);
        break;
      case "text":
        turn.text = turn.message === record.message ? `${turn.text}\n\n${record.text}` : record.text;
        turn.message = record.message;
        break;
      case "usage":
        countUsage(turn, record.message, record.usage);
        break;
      case "result": {
        const request = this.state.requests.find(({ call }) => call === record.call);
        if (request) this.note({ type: "request_closed", file: request.file, by: "pane", allowed: !record.refused });
        break;
      }
      case "completed":
        turn.text = record.text ?? turn.text;
        if (record.subagents || turn.queued > 0 || turn.reading !== turn.ids.at(-1)) turn.lingering = "follow_up";
        else if (record.subagents === undefined && this.state.subagents.length > 0) turn.lingering = "subagents";
        else this.close("completed");
        break;
      case "interrupted":
        this.close("interrupted");
        break;
      case "failed":
        turn.text = "";
        this.close("failed");
        this.signals.push({ type: "blocked", kind: record.kind, detail: record.detail, takesPrompts: true });
        break;
    }
  }

  private noteSession({ session_id: sessionId, transcript_path: transcript }: Partial<HookPayload>): void {
    const { state } = this;
    if (transcript && transcript !== state.transcript) {
      this.readTranscript();
      state.transcript = transcript;
      state.transcriptOffset = 0;
    }
    if (!sessionId || sessionId === state.sessionId) return;
    state.sessionId = sessionId;
    this.signals.push({ type: "session", sessionId, transcript: state.transcript });
  }

  private prompted(id: string, text: string): void {
    const { state } = this;
    const notification = this.driver.isNotification?.(text) ?? false;
    if (!state.turn?.ids.includes(id)) this.readTranscript();
    const { turn } = state;
    if (turn?.ids.includes(id)) {
      if (this.driver.queuesPrompts && !notification) turn.queued++;
    } else if (turn && (turn.lingering || notification)) {
      turn.ids.push(id);
    } else {
      // The program has moved on, so the open turn is over even though no record says so yet.
      if (turn) turn.text = turn.stopText ?? turn.text;
      this.close(turn?.stopText === undefined ? "interrupted" : "completed");
      // A prompt typed just as a turn closed carries that turn's id, and gets its own when the program takes it up.
      state.turn = { ids: [id], queued: 0, text: "", usage: [], reading: id === state.lastTurnId ? id : undefined };
    }
    if (!notification) this.announce(text, state.turn === turn);
    else if (state.turn !== turn) this.signals.push({ type: "prompt", text, steered: false });
  }

  private announce(text: string, steered: boolean): void {
    const { state } = this;
    this.note({ type: "dialog_gone" });
    this.signals.push({ type: "prompt", text, steered, delivery: state.typed?.id });
    state.delivered = state.typed?.id ?? state.delivered;
    state.typed = undefined;
  }

  private subagentStopped(id: string, transcript: string | null | undefined): void {
    const { turn, subagents } = this.state;
    if (!subagents.includes(id)) return;
    this.setSubagents(subagents.filter((other) => other !== id));
    if (!turn) return;
    const { counted } = turn;
    for (const line of transcript ? linesFrom(transcript, 0) : []) {
      for (const record of recordsIn(this.driver, line.text)) if (record.type === "usage") this.apply(turn, record);
    }
    turn.counted = counted;
    if (turn.lingering === "subagents" && this.state.subagents.length === 0) this.close("completed");
  }

  private setSubagents(ids: string[]): void {
    if (ids.length !== this.state.subagents.length) this.signals.push({ type: "subagents", count: ids.length });
    this.state.subagents = ids;
  }

  private dropRequests(): void {
    for (const { file } of this.state.requests) this.note({ type: "request_closed", file, by: "pane", allowed: false });
  }

  private close(outcome: "completed" | "interrupted" | "failed" | undefined): void {
    const { turn } = this.state;
    if (!turn) return;
    this.dropRequests();
    this.note({ type: "dialog_gone" });
    this.setSubagents([]);
    this.state.turn = undefined;
    this.state.lastTurnId = turn.reading;
    if (outcome) this.signals.push({ type: "turn_closed", outcome, text: turn.text, usage: turn.usage });
  }
}
