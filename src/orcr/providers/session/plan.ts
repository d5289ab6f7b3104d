import { randomUUID } from "node:crypto";
import type { Follower } from "./follower.js";
import type { Keyboard } from "./keyboard.js";

const LOOK_MS = 100;
/** How long the dialog may take to be drawn, or a key to show its effect. */
const SCREEN_MS = 10_000;
/** How many lines the selection may be from yes. */
const MOST_MOVES = 3;

/**
 * Answers the dialog that follows a plan. The first choice approves the plan, and the program then prompts itself. Any
 * other answer closes the dialog and becomes the next prompt. False if the dialog is not there.
 */
export async function answerPlan(follower: Follower, keyboard: Keyboard, answer: string): Promise<boolean> {
  const { terminal, id } = follower.place;
  const { plan, lastTurnId } = follower.state;
  const isPast = () => follower.state.turn !== undefined || follower.state.lastTurnId !== lastTurnId;

  /** The next key on the way to yes, or nothing if the dialog is not on screen. */
  async function nextKey() {
    const view = await follower.view();
    return view.shows === "dialog" && view.kind === "question" ? view.accept : undefined;
  }

  async function comesTrue(condition: () => Promise<boolean>): Promise<boolean> {
    for (const deadline = performance.now() + SCREEN_MS; performance.now() < deadline && !follower.over; ) {
      if (await condition()) return true;
      await follower.until(() => false, LOOK_MS);
    }
    return false;
  }

  async function approve(): Promise<boolean> {
    for (let moves = 0, key = await nextKey(); key && moves < MOST_MOVES; moves++, key = await nextKey()) {
      await terminal.press(id, [key]);
      if (key === "enter") return follower.until(isPast, SCREEN_MS);
      await follower.until(() => false, 5 * LOOK_MS);
    }
    return false;
  }

  async function sendBack(): Promise<boolean> {
    await terminal.press(id, ["escape"]);
    if (!(await comesTrue(async () => !(await nextKey())))) return false;
    await keyboard.deliver({ id: randomUUID(), text: answer });
    return true;
  }

  if (follower.answersPlan) return false;
  follower.answersPlan = true;
  try {
    if (!(await comesTrue(async () => isPast() || Boolean(await nextKey()))) || isPast()) return false;
    return await (answer === plan?.choices[0] ? approve() : sendBack());
  } finally {
    follower.answersPlan = false;
  }
}
