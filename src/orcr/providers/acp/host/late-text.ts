// The protocol ends a prompt with its reply, but some programs send the last of the answer after that.
import { setTimeout as sleep } from "node:timers/promises";
import type { ReplyText } from "./reply.js";

const QUIET_MS = 150;
/** A program that never falls quiet must not hold its turn open. */
const MOST_WAITS = 20;

/** Waits for such text where it may come, and keeps it out of the next prompt's answer. */
export class LateText {
  /** The messages of the latest prompt that has ended. Undefined until one has. */
  #ended: ReadonlySet<string> | undefined;
  #hasCome = false;

  /** Whether a chunk belongs to a prompt that has ended. `reply` is that of the running prompt. */
  isLate(messageId: string | null | undefined, reply: ReplyText | undefined): boolean {
    const isLate = !reply || (!!messageId && this.#ended?.has(messageId) === true);
    this.#hasCome ||= isLate && this.#ended !== undefined;
    return isLate;
  }

  /** Most programs never send any, so after the first prompt only those that have, or that said nothing, are waited for. */
  async collect(reply: ReplyText): Promise<void> {
    const mayCome = this.#hasCome || !this.#ended || !reply.wentOn;
    for (let waits = 0; mayCome && waits < MOST_WAITS; waits++) {
      const { length } = reply;
      await sleep(QUIET_MS);
      if (reply.length === length) break;
      this.#hasCome = true;
    }
  }

  close(reply: ReplyText): void {
    this.#ended = reply.messageIds;
  }
}
