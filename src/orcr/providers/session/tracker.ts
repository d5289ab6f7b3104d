import type { Driver, HookPayload } from "../driver.js";
import type { Signal } from "../signal.js";
import { endWith } from "./answer.js";
import { PermissionTracker } from "./requests.js";
import type { Note, SessionState } from "./state.js";
import { SubagentTracker } from "./subagents.js";
import { planBlock, TurnReader } from "./turn-reader.js";

/** A prompt's hooks run side by side, so the user's can have refused it this long before orcr's hears of it. */
const HOOK_SPREAD_MS = 5000;

/** Turns hooks, transcript records and notes into signals. Hooks open a turn and the transcript closes it. */
export class Tracker {
  readonly signals: Signal[] = [];
  private readonly requests: PermissionTracker;
  private readonly subagents: SubagentTracker;
  private readonly turns: TurnReader;

  constructor(
    private readonly driver: Driver,
    readonly state: SessionState,
  ) {
    this.requests = new PermissionTracker(driver, state, this.signals);
    this.subagents = new SubagentTracker(driver, state, this.signals, this.requests);
    this.turns = new TurnReader(driver, state, this.signals, this.requests, this.subagents);
  }

  /** `at` is when the hook fired, by the wall clock. */
  hook(payload: Partial<HookPayload>, at = 0): void {
    const { state } = this;
    const { hook_event_name: event, agent_id: subagent } = payload;
    this.requests.hook(payload);
    if (subagent) {
      if (event === "SubagentStart") this.subagents.started(subagent, payload, at);
      if (event !== "SubagentStop") return;
      this.subagents.stopped(subagent);
      if (state.turn?.lingering === "subagents" && state.subagents.length === 0) this.turns.finish(state.turn);
      return;
    }
    if (event === "SessionStart" || event === "UserPromptSubmit") this.noteSession(payload);
    if (event === "SessionStart") state.announced = true;
    if (event === "UserPromptSubmit")
      this.prompted(payload.prompt_id ?? payload.turn_id ?? "", payload.prompt ?? "", at);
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
        if (note.kind === "question" && state.plan) signals.push(planBlock(state.plan));
        else signals.push({ type: "blocked", kind: note.kind, detail: note.detail, takesPrompts: false });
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
        if (state.turn) break;
        this.turns.readCommand();
        signals.push({ type: "turn_closed", outcome: "completed", text: "" });
        break;
      case "interrupting":
        if (state.turn) state.turn.interrupting = true;
        break;
      case "interrupted":
        this.turns.read();
        this.turns.close("interrupted");
        break;
      case "abandoned":
        this.turns.close(undefined);
        break;
      case "refusal_read":
        this.turns.read();
        if (!state.turn?.lingering) break;
        state.turn.refusal = note.words;
        this.turns.finish(state.turn);
        break;
      case "request":
        this.requests.open(note);
        break;
      case "request_shown":
        this.requests.shown(note.file);
        break;
      case "request_started":
        this.requests.started({ file: note.file });
        break;
      case "request_answered":
        this.requests.answered(note.file);
        break;
      case "request_closed":
        this.requests.close(note.file, note.by, note.allowed);
        break;
    }
  }

  end(signal: Signal): void {
    this.readTranscript();
    this.requests.dropAll(false);
    this.state.ended = true;
    this.signals.push(signal);
  }

  readTranscript(): void {
    this.subagents.read();
    this.turns.read();
  }

  private noteSession({ session_id: sessionId, transcript_path: transcript, cwd }: Partial<HookPayload>): void {
    const { state } = this;
    state.cwd ??= cwd;
    if (transcript && transcript !== state.transcript) {
      this.turns.read();
      state.transcript = transcript;
      state.transcriptOffset = 0;
    }
    if (!sessionId || sessionId === state.sessionId) return;
    state.sessionId = sessionId;
    this.signals.push({ type: "session", sessionId, transcript: state.transcript });
  }

  private prompted(id: string, text: string, at: number): void {
    const { state } = this;
    const notification = this.driver.isNotification?.(text) ?? false;
    // Someone may type in the pane before orcr has seen the input box.
    this.note({ type: "ready" });
    if (!state.turn?.ids.includes(id)) this.turns.read();
    const { turn } = state;
    if (turn?.ids.includes(id)) {
      if (this.driver.queuesPrompts && !notification) turn.queued++;
    } else if (turn && turn.lingering !== "refusal" && (turn.lingering || notification)) {
      turn.ids.push(id);
    } else {
      // The program has moved on, so the open turn is over even though no record says so yet.
      if (turn) endWith(turn, turn.stopText);
      if (turn?.lingering || turn?.stopText !== undefined) this.turns.finish(turn);
      else this.turns.close("interrupted");
      const openedAt = state.typed?.at ?? at - HOOK_SPREAD_MS;
      // A prompt typed just as a turn closed carries that turn's id, and gets its own when the program takes it up.
      state.turn = { ids: [id], openedAt, queued: 0, text: "", reading: id === state.lastTurnId ? id : undefined };
    }
    if (state.turn) state.turn.unheard = (state.turn.unheard ?? 0) + 1;
    if (!notification) this.announce(text, state.turn === turn);
    else if (state.turn !== turn) this.signals.push({ type: "prompt", text, steered: false });
  }

  private announce(text: string, steered: boolean): void {
    const { state } = this;
    this.note({ type: "dialog_gone" });
    this.signals.push({ type: "prompt", text, steered, delivery: state.typed?.id });
    state.delivered = state.typed?.id ?? state.delivered;
    state.typed = state.plan = undefined;
  }
}
