import { shorten } from "../../contract/text.js";
import type { ToolCall } from "../../contract/tool-call.js";
import type { Driver, HookPayload } from "../driver.js";
import { questionsIn } from "../questions.js";
import type { Decider, Signal } from "../signal.js";
import { callKey } from "./hook.js";
import type { CallOutcome, Note, OpenRequest, SessionState } from "./state.js";

const REMEMBERED_CALLS = 64;
const DETAIL_LENGTH = 200;

const summaryOf = ({ command, paths, url, host }: ToolCall) =>
  shorten(command ?? paths?.join(", ") ?? url ?? host ?? "", DETAIL_LENGTH);

/** Follows each request for permission to its end. A yes, and who gave it, are reported only on evidence. */
export class PermissionTracker {
  constructor(
    private readonly driver: Driver,
    private readonly state: SessionState,
    private readonly signals: Signal[],
  ) {}

  hook(payload: Partial<HookPayload>): void {
    const { state } = this;
    const { hook_event_name: event, tool_use_id: id } = payload;
    if (event !== "PreToolUse" && event !== "PermissionRequest") return;
    const key = callKey(payload);
    if (event === "PreToolUse") this.noteCall(payload);
    // A command can ask again while it runs, and what became of it before says nothing of that.
    if (!id) state.calls.findLast((call) => call[0] === key)?.splice(2);
    else if (!state.calls.some((call) => call[0] === key && call[1] === id)) {
      state.calls = [...state.calls.filter((call) => call[1] !== id).slice(1 - REMEMBERED_CALLS), [key, id]];
    }
  }

  open({ file, key, call, question }: Extract<Note, { type: "request" }>): void {
    const { state, signals } = this;
    // A new server can meet the waiting hook before it has read the last server's note of it.
    if (this.all().some((open) => open.file === file)) return;
    const taken = this.all().map((open) => open.call);
    const [, id, outcome] = state.calls.findLast((known) => known[0] === key && !taken.includes(known[1])) ?? [];
    const detail = summaryOf(call) || call.tool;
    const questions = question ? questionsIn(call.input) : undefined;
    state.dialog = undefined;
    state.requests.push({ file, question, call: id });
    if (!question) signals.push({ type: "permission", request: file, call });
    signals.push({
      type: "blocked",
      kind: question ? "question" : "permission",
      detail,
      takesPrompts: false,
      questions,
    });
    if (id && outcome) this.settled(id, outcome);
  }

  shown(file: string): void {
    for (const request of this.state.requests) request.shown ||= request.file === file;
  }

  /** The call has begun, so someone said yes. If that may have been a hook, its result will tell. */
  started({ call, file }: { call?: string; file?: string }): void {
    const request = this.state.requests.find((open) => (file ? open.file === file : open.call === call));
    if (request && this.mayHaveHook()) this.answered(request.file);
    else if (request) this.close(request.file, "pane", true);
  }

  answered(file: string): void {
    const request = this.state.requests.find((open) => open.file === file);
    if (!request) return;
    this.signals.push({ type: "permission_answered", request: file });
    this.remove(request);
    this.state.answered = [...(this.state.answered ?? []), request];
  }

  settled(call: string, outcome: CallOutcome): void {
    this.state.calls.find((known) => known[1] === call)?.splice(2, 1, outcome);
    const request = this.all().find((open) => open.call === call);
    if (request) this.close(request.file, this.deciderOf(request, outcome), outcome.allowed);
  }

  close(file: string, by: Decider, allowed: boolean): void {
    const request = this.all().find((open) => open.file === file);
    if (!request) return;
    if (!request.question) this.signals.push({ type: "permission_closed", request: file, by, allowed });
    this.remove(request);
  }

  /** `escaped` says that the turn was interrupted, which in a dialog is a person's no. */
  dropAll(escaped: boolean): void {
    const byPerson = escaped && !this.state.turn?.interrupting;
    for (const { file } of this.state.answered ?? []) this.close(file, "program", false);
    for (const { file } of this.state.requests) this.close(file, byPerson ? "pane" : "program", false);
  }

  private noteCall({ tool_name: tool, tool_input: input = {}, cwd = this.state.cwd ?? "/" }: Partial<HookPayload>) {
    if (typeof tool !== "string") return;
    let summary = "";
    try {
      summary = summaryOf(this.driver.toolCall(tool, input, cwd));
    } catch {
      // The gate refuses a call that cannot be read. It must not hold up the signals after it.
    }
    this.signals.push({ type: "tool_call", tool, summary: summary || shorten(JSON.stringify(input), DETAIL_LENGTH) });
  }

  private deciderOf({ shown }: OpenRequest, { allowed, by }: CallOutcome): Decider {
    if (!allowed && this.state.turn?.interrupting) return "program";
    if (by) return by;
    if (!shown && this.mayHaveHook()) return "hook";
    // A program whose dialog takes the place of the waiting hook can be refused in no other way.
    return allowed || shown || this.driver.dialogKeys ? "pane" : "program";
  }

  private mayHaveHook(): boolean {
    const { transcript, cwd } = this.state;
    return this.driver.mayHavePermissionHook?.({ transcript, cwd }) ?? false;
  }

  private all(): OpenRequest[] {
    return [...this.state.requests, ...(this.state.answered ?? [])];
  }

  private remove(request: OpenRequest): void {
    const { state } = this;
    if (state.requests.length === 1 && state.requests[0] === request) this.signals.push({ type: "unblocked" });
    state.requests = state.requests.filter((other) => other !== request);
    state.answered = state.answered?.filter((other) => other !== request);
  }
}
