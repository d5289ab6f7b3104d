import { shorten } from "../../../contract/text.js";
import type { Dialogs, HostDialog } from "./dialogs.js";

/** After a broken message, which may have been the end of the turn, the program has this long to go on. */
const AFTER_BROKEN_MS = 3000;
/** A tool call may run for this many times the usual limit. A program can stall in one too. */
const CALL_FACTOR = 12;
/** A log line in JSON is none of these. */
const LIKE_A_MESSAGE = /"jsonrpc"|^\{ ?"(id|method|result|error)"/;

interface SilenceOptions {
  name: string;
  maxMs: number;
  dialogs: Dialogs;
  isCallRunning(): boolean;
  /** Set if nobody attends the agent. It is called in place of blocking. */
  giveUp?(detail: string): void;
}

/** Blocks an agent whose program owes a reply and says nothing. The block goes as soon as it speaks. */
export class SilenceWatch {
  #timer: NodeJS.Timeout | undefined;
  #broken: NodeJS.Timeout | undefined;
  #dialog: HostDialog | undefined;
  /** How many times in a row the limit has passed. */
  #lapses = 0;

  constructor(private readonly options: SilenceOptions) {}

  async during<Reply>(reply: Promise<Reply>): Promise<Reply> {
    const { name, maxMs, dialogs, isCallRunning } = this.options;
    this.#timer = setTimeout(() => {
      // While a person is being asked, it is the program that waits.
      this.#lapses = dialogs.current ? 0 : this.#lapses + 1;
      if (this.#lapses < (isCallRunning() ? CALL_FACTOR : 1)) this.#timer?.refresh();
      else this.#block(`${name} has said nothing for ${(this.#lapses * maxMs) / 1000} s (timings.max_silence).`);
    }, maxMs);
    try {
      return await reply;
    } finally {
      clearTimeout(this.#timer);
      this.#timer = undefined;
      this.heard();
    }
  }

  heard(): void {
    this.#lapses = 0;
    this.#timer?.refresh();
    clearTimeout(this.#broken);
    this.#broken = undefined;
    if (this.#dialog) this.options.dialogs.close(this.#dialog);
    this.#dialog = undefined;
  }

  /** The program printed what is no message. */
  noise(line: string): void {
    if (!this.#timer || !LIKE_A_MESSAGE.test(line)) return;
    const detail = `${this.options.name} sent a malformed message, and nothing since: ${shorten(line, 200)}`;
    this.#broken ??= setTimeout(() => this.#block(detail), AFTER_BROKEN_MS);
  }

  #block(detail: string): void {
    if (this.#dialog) return;
    if (this.options.giveUp) return void this.options.giveUp(detail);
    this.#dialog = { kind: "error", detail, keys: "Esc to interrupt" };
    this.options.dialogs.open(this.#dialog);
  }
}
