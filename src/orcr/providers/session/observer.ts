import { sizeOf } from "../../system/lines.js";
import type { View } from "../driver.js";
import type { Observation, TurnObserver } from "../provider.js";
import { answerOf } from "./answer.js";
import type { Follower } from "./follower.js";

/** How long a screen must stay odd before that counts. A transcript, or the screen itself, may only be lagging. */
const PATIENCE_MS = { stray_dialog: 3000, unknown_screen: 10_000, prompt_returned: 1000, steer_returned: 1000 };

/** Requests and questions are known by their hooks, and may still show, whole or in part, just after their answer. */
const LINGERING_DIALOGS = ["permission", "question", "unknown"];

type Oddity = keyof typeof PATIENCE_MS;

/** Looks at an agent during a turn, for what neither its hooks nor its transcript report. */
export class Observer implements TurnObserver {
  private odd?: { what: Oddity | undefined; turn: string | undefined; since: number };

  constructor(private readonly follower: Follower) {}

  abandonTurn(): void {
    this.follower.note({ type: "abandoned" });
  }

  async observe(): Promise<Observation> {
    const { follower } = this;
    const view = await follower.view().catch(async (error) => {
      await follower.checkPane();
      throw error;
    });
    follower.read();
    await this.report(view);
    const { turn, transcript, requests, subagents } = follower.state;
    const isInDoubt = turn !== undefined && this.odd?.what !== undefined;
    const idle = view.shows === "input" && !view.working && subagents.length === 0 && !isInDoubt;
    return {
      activity: view.shows === "dialog" || requests.length > 0 ? "blocked" : idle ? "idle" : "working",
      transcriptVersion: transcript ? `${sizeOf(transcript)}` : "",
      answer: (turn && turn.refusal === undefined && (answerOf(turn) || turn.stopText)) || undefined,
    };
  }

  private async report(view: View): Promise<void> {
    const { follower } = this;
    const lasting = this.lastingOddity(view);
    if (follower.state.dialog || follower.state.requests.length > 0) return;
    if (view.shows === "dialog" && (!LINGERING_DIALOGS.includes(view.kind) || lasting)) {
      follower.note({ type: "dialog", kind: view.kind, detail: view.detail });
    } else if (lasting === "unknown_screen") await follower.reportUnknownScreen();
    else if (lasting === "prompt_returned") follower.note({ type: "interrupted" });
    else if (lasting === "steer_returned") follower.note({ type: "refusal_read", words: "" });
  }

  private lastingOddity(view: View): Oddity | undefined {
    const [what, turn] = [this.oddity(view), this.follower.state.turn?.ids[0]];
    if (!this.odd || this.odd.what !== what || this.odd.turn !== turn)
      this.odd = { what, turn, since: performance.now() };
    return what && performance.now() - this.odd.since > PATIENCE_MS[what] ? what : undefined;
  }

  private oddity(view: View): Oddity | undefined {
    const { driver, state } = this.follower;
    const { turn } = state;
    if (!turn || state.requests.length > 0) return undefined;
    if (view.shows === "dialog") return "stray_dialog";
    const isReturned = driver.returnsPrompts && view.shows === "input" && view.draft && !view.working;
    if (turn.lingering) return isReturned && turn.queued > 0 ? "steer_returned" : undefined;
    if (view.shows === "nothing") return !view.leave && driver.isBusy?.(state) === false ? "unknown_screen" : undefined;
    const isUnbegun = !turn.counted && turn.stopText === undefined;
    return isReturned && isUnbegun && driver.isBusy?.(state) === false ? "prompt_returned" : undefined;
  }
}
