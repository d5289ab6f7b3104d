import { requestInterrupt } from "../interrupt-request.js";
import type { Follower } from "./follower.js";

const LOOK_MS = 100;
const MAX_LOOKS = 100;
const LOOKS_PER_PRESS = 10;
const IDLE_LOOKS = 5;

/** Cuts the open turn short, and waits for it to close. */
export async function interruptTurn(follower: Follower): Promise<void> {
  const { driver, place } = follower;
  follower.read();
  const id = follower.state.turn?.ids[0];
  const closed = () => follower.state.turn?.ids[0] !== id || follower.over;
  if (id === undefined) return;
  const keys = driver.interruptKeys?.(place.dir) ?? ["escape"];
  follower.note({ type: "interrupting" });
  for (let looks = 0, idle = 0; looks < MAX_LOOKS && !closed(); looks++) {
    // A key that arrives before the work shows is lost, so it is pressed again while the work goes on.
    if (looks % LOOKS_PER_PRESS === 0 && idle === 0) {
      if (driver.pluginInterrupts) requestInterrupt(place.dir, follower.state.turn?.ids.at(-1) ?? id);
      if (!driver.pluginInterrupts || looks > 0) await place.terminal.press(place.id, keys);
    }
    if (await follower.until(closed, LOOK_MS)) return;
    const view = await follower.view();
    idle = view.shows === "input" && (!view.working || follower.state.turn?.lingering) ? idle + 1 : 0;
    // There may be no record of a turn that was cut short before the model's first word, or while it waited for work
    // in the background.
    if (idle >= IDLE_LOOKS && !closed()) follower.note({ type: "interrupted" });
  }
}
