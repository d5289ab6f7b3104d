import { existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Decision } from "../../contract/tool-call.js";
import { loadBounds } from "../../permissions/bounds.js";
import { judge } from "../../permissions/judge.js";
import { markGuarded } from "../bounds.js";
import type { Reply } from "../driver.js";
import { moveOutside, placed, staysInSandbox } from "../placement.js";
import type { Follower } from "./follower.js";
import { callIn, callKey, installHook, isWaiting, kindOf, readPayload, sendReply } from "./hook.js";
import { replyOf, replyTo, waitsAtGate } from "./replies.js";
import { SandboxError, SandboxLink } from "./sandbox-link.js";

/** How long a dialog may take to show after the hook that announces it. */
export const DIALOG_DELAY_MS = 1500;
const PROMPT_HOOK_MS = 2000;

/** Replies to the hooks that wait: by the listener's gate, by the mode, or with a person's answer. */
export class Gatekeeper {
  /** While keys are on their way to the pane, no call is let through: its dialog would take them as an answer. */
  typing: Promise<unknown> = Promise.resolve();
  /** The requests whose dialog has been seen on screen. */
  readonly shown = new Set<string>();
  /** When a call was last let through to a possible dialog. */
  private passedAt = Number.NEGATIVE_INFINITY;
  private attended = false;
  private readonly deciding = new Set<string>();
  private readonly held = new Set<string>();
  /** Calls approved at the gate, which the program may yet ask about. */
  private readonly approved = new Set<string>();
  private readonly dir: string;
  private readonly sandbox: SandboxLink;

  constructor(private readonly follower: Follower) {
    this.dir = follower.place.dir;
    // The script names files of orcr's own, which an upgrade may have moved since the launch.
    installHook(this.dir, follower.driver.name);
    writeFileSync(join(this.dir, "listener"), `${process.pid}\n`);
    this.sandbox = new SandboxLink(follower);
    follower.onChange(() => this.serve());
  }

  guard(guarded: boolean): void {
    if (!this.follower.closed) markGuarded(this.dir, guarded);
  }

  attend(attended: boolean): void {
    this.attended = attended;
    this.serve();
  }

  close(): void {
    this.sandbox.close();
    rmSync(join(this.dir, "listener"), { force: true });
  }

  /** Whether a dialog that the screen may not show yet could swallow what is typed now. */
  expectsDialog(): boolean {
    const { state, driver } = this.follower;
    if (state.requests.length > 0) return true;
    if (!state.turn && !driver.screenLags) return false;
    return performance.now() - this.passedAt < DIALOG_DELAY_MS;
  }

  /** Whether the request's dialog is, or will soon be, on screen. */
  hasDialog(file: string): boolean {
    if (kindOf(file) !== "ask") return false;
    const hidden = this.follower.driver.dialogKeys || readPayload(this.dir, file).no_dialog;
    return !hidden || !isWaiting(this.dir, file);
  }

  async answer(file: string, decision: Decision): Promise<boolean> {
    const { follower } = this;
    const { dialogKeys } = follower.driver;
    const isOpen = () => !follower.over && follower.state.requests.some((open) => open.file === file && !open.question);
    const byKeys = dialogKeys !== undefined && kindOf(file) === "ask" && this.hasDialog(file);
    // The pane may have answered a moment ago.
    const gone = isOpen() && (byKeys || this.shown.has(file)) && (await follower.view()).shows !== "dialog";
    follower.read();
    if (gone || !isOpen()) return false;
    if (byKeys)
      await follower.place.terminal.press(follower.place.id, decision.allow ? dialogKeys.allow : dialogKeys.deny);
    else if (!this.reply(file, replyOf(decision))) return false;
    if (decision.allow && kindOf(file) === "gate") this.approved.add(callKey(readPayload(this.dir, file)));
    follower.note({ type: "request_closed", file, by: "orcr", allowed: decision.allow });
    return true;
  }

  private serve(): void {
    const { state, driver, listener, over } = this.follower;
    const folder = join(this.dir, "waiting");
    if (over || !existsSync(folder)) return;
    if (!state.turn) this.approved.clear();
    for (const file of readdirSync(folder)) {
      if (this.deciding.has(file)) continue;
      if (state.requests.some((request) => request.file === file)) {
        this.held.add(file);
        // One dialog at a time, so that keys can only reach the request that they are meant for.
        const [next] = state.requests;
        const isNext = next?.file === file && (next.question || kindOf(file) === "ask");
        if (this.attended && driver.dialogKeys && isNext) this.reply(file, { say: "pass" });
      } else if (this.held.delete(file)) {
        this.reply(
          file,
          kindOf(file) === "ask" ? { say: "pass" } : { say: "deny", reason: "The request was dropped." },
        );
      } else if (isWaiting(this.dir, file)) {
        this.deciding.add(file);
        this.decide(file)
          .catch((error) => {
            const reason = error instanceof SandboxError ? error.message : "orcr could not check this call.";
            this.reply(file, { say: "deny", reason });
            listener.onError(error);
          })
          .finally(() => this.deciding.delete(file));
      }
    }
  }

  private async decide(file: string): Promise<void> {
    const { follower } = this;
    const { driver, listener } = follower;
    const call = callIn(this.dir, file, driver);
    const payload = readPayload(this.dir, file);
    // A program that does not wait for its prompt's hook could get here ahead of it.
    if (payload.prompt_id && !payload.agent_id && !follower.state.turn)
      await follower.until(() => follower.state.turn !== undefined, PROMPT_HOOK_MS);
    const key = callKey(payload);
    let question = Boolean(call.programAsks && call.question);
    let reply: Reply | undefined;
    if (call.programAsks && this.approved.delete(key)) reply = { say: "allow" };
    else if (staysInSandbox(payload)) reply = { say: "allow" };
    else if (!question) {
      moveOutside(this.dir, payload);
      const verdict = await (listener.gate?.(call) ?? judge(call, loadBounds(this.dir)));
      const waits = kindOf(file) === "gate" ? waitsAtGate(verdict, driver) : verdict.say === "ask";
      question = verdict.say === "run" && Boolean(driver.asksAtGate?.(call));
      if (!waits && !question) reply = replyTo(verdict, call);
    }
    if (reply?.say === "allow" && reply.sandbox) await this.sandbox.prepare();
    await this.typing;
    if (follower.over) return;
    if (reply) return void this.reply(file, reply);

    // The hook's own line in the journal comes first.
    follower.read();
    follower.note({ type: "request", file, key, call, question });
    this.held.add(file);
    this.deciding.delete(file);
    this.serve();
  }

  private reply(file: string, reply: Reply): boolean {
    const { driver } = this.follower;
    const kind = kindOf(file);
    this.held.delete(file);
    if (kind === "host") {
      const decision: Decision = reply.say === "deny" ? { allow: false, reason: reply.reason } : { allow: true };
      // The command may have given up meanwhile, but the answer still closes the request.
      sendReply(this.dir, file, decision);
      return true;
    }
    if (reply.say === "allow" ? driver.screenLags : reply.say !== "deny") this.passedAt = performance.now();
    const whole = kind === "gate" ? placed(this.dir, driver, readPayload(this.dir, file), reply) : reply;
    return sendReply(this.dir, file, driver.reply(kind, whole));
  }
}
