import type { Follower } from "./follower.js";
import { callIn, sendReply } from "./hook.js";

/** Replies to the hook in which the latest question waits. No key is pressed, so no other dialog can take the answer. */
export async function answerQuestions(follower: Follower, answers: string[][]): Promise<boolean> {
  const { driver, place } = follower;
  follower.read();
  const open = follower.over ? undefined : follower.state.requests.findLast(({ question }) => question);
  if (!open || !sendReply(place.dir, open.file, driver.answerReply(callIn(place.dir, open.file, driver), answers))) {
    return false;
  }
  follower.note({ type: "request_closed", file: open.file, by: "orcr", allowed: true });
  return true;
}
