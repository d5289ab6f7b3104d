// Runs inside an agent program: the mock, or a plug-in that orcr loads into a real one.
import { execFile } from "node:child_process";
import { appendFileSync } from "node:fs";
import type { HookPayload, Reply, TranscriptRecord, WaitingHook } from "./driver.js";
import { adviceAfter } from "./placement.js";
import { parseRecord } from "./text.js";

export type ReportedCall = Required<Pick<HookPayload, "tool_name" | "tool_input" | "tool_use_id">> &
  Pick<HookPayload, "no_dialog">;

/** The end of a turn whose last reply used up the tokens that it was allowed. */
export const outOfTokens = (program: string): TranscriptRecord => ({
  type: "failed",
  kind: "error",
  detail: `${program} stopped at its limit of tokens.`,
  cutOff: true,
});

/** Tells orcr what the program does, through the same hook that Claude Code and Codex call. */
export class Reporter {
  sessionId = "";

  constructor(
    private readonly dir: string,
    private readonly transcript = `${dir}/transcript.jsonl`,
  ) {}

  async note(event: string, fields: Partial<HookPayload> = {}): Promise<void> {
    await this.hook("note", { hook_event_name: event, cwd: process.cwd(), ...fields });
  }

  /** A gate that cannot be reached refuses. */
  async gate(call: ReportedCall): Promise<Reply> {
    const reply = await this.hook("gate", { hook_event_name: "PreToolUse", ...call });
    // Programs run a tool with the very object that they showed to the plug-in.
    if (reply && reply.say !== "deny") Object.assign(call.tool_input, reply.input);
    return reply ?? { say: "deny", reason: "orcr could not check this call." };
  }

  /** Puts a call to the gate and, if that is not enough, to `askAnyone`. */
  async clear(call: ReportedCall, askAnyone: () => Promise<Reply>): Promise<Reply> {
    const gated = await this.gate(call);
    if (gated.say !== "ask") return gated;
    const reply = await askAnyone();
    this.record({ type: "result", call: call.tool_use_id, refused: reply.say === "deny", by: "pane" });
    return reply;
  }

  /** Resolves only if orcr answers, so that it can race the program's own dialog. */
  async ask(call: ReportedCall, signal?: AbortSignal): Promise<Reply> {
    const reply = await this.hook("ask", { hook_event_name: "PermissionRequest", ...call }, signal);
    return reply?.say === "allow" || reply?.say === "deny" ? reply : new Promise(() => {});
  }

  /** Resolves, with the answers to the call's questions, only if orcr gives them. */
  async question(call: ReportedCall, signal: AbortSignal): Promise<string[][]> {
    const { answers } = (await this.ask(call, signal)) as { answers?: string[][] };
    return answers ?? new Promise(() => {});
  }

  /** What the model should read after the output of a call. */
  advice(input: Record<string, unknown>, output: string): string {
    return adviceAfter(this.dir, input, output);
  }

  record(...records: TranscriptRecord[]): void {
    appendFileSync(this.transcript, `${JSON.stringify({ records })}\n`, { mode: 0o600 });
  }

  private hook(kind: WaitingHook | "note", fields: HookPayload, signal?: AbortSignal): Promise<Reply | undefined> {
    const payload = { session_id: this.sessionId, transcript_path: this.transcript, ...fields };
    return new Promise((resolve) => {
      const child = execFile("/bin/sh", [`${this.dir}/hook.sh`, kind], { signal }, (error, output) => {
        const reply = parseRecord<Reply>(output);
        resolve(error || !reply.say ? undefined : (reply as Reply));
      });
      child.stdin?.on("error", () => {}).end(JSON.stringify(payload));
    });
  }
}
