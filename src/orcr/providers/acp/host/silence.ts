import { shorten } from "../../../contract/text.js";
import type { Dialogs, HostDialog } from "./dialogs.js";

/** After a broken message, which may have been the end of the turn, the program has this long to go on. */
const AFTER_BROKEN_MS = 3000;

interface SilenceOptions {
  name: string;
  maxMs: number;
  dialogs: Dialogs;
  /** Whether there is a good reason for silence, such as a command that is still running. */
  isExpected(): boolean;
}

/** Blocks an agent whose program owes a reply and says nothing. The block goes as soon as it speaks. */
export class SilenceWatch {
  #timer: NodeJS.Timeout | undefined;
  #broken: NodeJS.Timeout | undefined;
  #dialog: HostDialog | undefined;

  constructor(private readonly options: SilenceOptions) {}

  async during<Reply>(reply: Promise<Reply>): Promise<Reply> {
    const { name, maxMs, isExpected } = this.options;
    this.#timer = setTimeout(() => {
      if (isExpected()) this.#timer?.refresh();
      else this.#block(`${name} has said nothing for ${maxMs / 1000} s (timings.max_silence).`);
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
    this.#timer?.refresh();
    clearTimeout(this.#broken);
    this.#broken = undefined;
    if (this.#dialog) this.options.dialogs.close(this.#dialog);
    this.#dialog = undefined;
  }

  /** The program sent something that looks like a message, and is none. */
  broken(line: string): void {
    const detail = `${this.options.name} sent a malformed message, and nothing since: ${shorten(line, 200)}`;
    if (this.#timer) this.#broken ??= setTimeout(() => this.#block(detail), AFTER_BROKEN_MS);
  }

  #block(detail: string): void {
    if (this.#dialog) return;
    this.#dialog = { kind: "error", detail, keys: "Esc to interrupt" };
    this.options.dialogs.open(this.#dialog);
  }
}
