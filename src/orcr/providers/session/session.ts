import type { Decision } from "../../contract/tool-call.js";
import { sizeOf } from "../../system/lines.js";
import { endProgram } from "../../terminals/program.js";
import type { Place } from "../../terminals/terminal.js";
import type { Driver } from "../driver.js";
import type { AgentSession, Listener, Observation } from "../provider.js";
import { watchDialogs } from "./dialog-watch.js";
import { Follower } from "./follower.js";
import { Gatekeeper } from "./gatekeeper.js";
import { Keyboard } from "./keyboard.js";

export class Session implements AgentSession {
  private readonly follower: Follower;
  private readonly gatekeeper: Gatekeeper;
  private readonly keyboard: Keyboard;

  constructor(driver: Driver, place: Place, listener: Listener) {
    this.follower = new Follower(driver, place, listener);
    this.gatekeeper = new Gatekeeper(this.follower);
    this.keyboard = new Keyboard(this.follower, this.gatekeeper);
    watchDialogs(this.follower, this.gatekeeper);
  }

  deliver(prompt: { id: string; text: string; raw?: boolean }): Promise<void> {
    return this.keyboard.deliver(prompt);
  }

  interrupt(): Promise<void> {
    return this.keyboard.interrupt();
  }

  answer(request: string, decision: Decision): Promise<boolean> {
    return this.gatekeeper.answer(request, decision);
  }

  guard(guarded: boolean): void {
    this.gatekeeper.guard(guarded);
  }

  attend(attended: boolean): void {
    this.gatekeeper.attend(attended);
  }

  async observe(): Promise<Observation> {
    const { follower } = this;
    const view = await follower.view().catch(async (error) => {
      await follower.checkPane();
      throw error;
    });
    follower.read();
    const { turn, transcript, requests, subagents, dialog } = follower.state;
    // A permission dialog is known by its hook, and may still show just after its answer.
    if (view.shows === "dialog" && view.kind !== "permission" && !dialog && requests.length === 0) {
      follower.note({ type: "dialog", kind: view.kind, detail: view.detail });
    }
    const idle = view.shows === "input" && !view.working && subagents.length === 0;
    const text = turn?.text || turn?.stopText;
    return {
      activity: view.shows === "dialog" || requests.length > 0 ? "blocked" : idle ? "idle" : "working",
      transcriptVersion: transcript ? `${sizeOf(transcript)}` : "",
      answer: turn && text ? { text, usage: turn.usage } : undefined,
    };
  }

  abandonTurn(): void {
    this.follower.note({ type: "abandoned" });
  }

  async stop({ graceMs }: { graceMs: number }): Promise<void> {
    const { ended } = this.follower.state;
    this.follower.close();
    await endProgram(this.follower.place, ended ? 0 : graceMs);
  }

  disconnect(): void {
    if (this.follower.closed) return;
    this.follower.close();
    this.gatekeeper.close();
  }
}
