import type { ContentChunk } from "@agentclientprotocol/sdk";
import type { Quirks } from "../program.js";

export const MAX_ANSWER_LENGTH = 64 * 2 ** 20;
const SERVICE_ERROR =
  /^Error: (Failed to get response|Authentication|Authorization|.*\b(HTTP )?[45]\d\d\b|.*(quota|limit))/i;

/** Gathers the answer to one prompt: all that the model says after its last tool call. */
export class ReplyText {
  #text = "";
  /** What it said before a tool call, which is the answer if it says no more. */
  #earlier = "";
  #notices = "";
  #messageId: string | undefined;
  /** Where the latest chunk begins. */
  #lastChunk = 0;

  constructor(private readonly quirks: Quirks) {}

  get text(): string {
    return this.#text.trim() ? this.#text : this.#earlier;
  }

  /** Whether it has said anything since its last tool call. */
  get wentOn(): boolean {
    return this.#text.trim() !== "";
  }

  get length(): number {
    return this.#text.length;
  }

  /** What the program said in the model's name. It is the answer to a command. */
  get notices(): string {
    return this.#notices;
  }

  add(text: string, { messageId, _meta }: Pick<ContentChunk, "messageId" | "_meta">): void {
    // Gemini CLI starts again when a stream breaks.
    if (_meta?.reset === true) this.#text = "";
    if (text === "") return;
    if (this.quirks.speaksAsModel && this.#text === "" && text.startsWith("Info: ")) {
      this.#notices = text;
      return;
    }
    if (this.#text && messageId && this.#messageId && messageId !== this.#messageId) this.#text += "\n\n";
    this.#messageId = messageId ?? this.#messageId;
    this.#lastChunk = this.#text.length;
    this.#text += text;
  }

  /** Gives what was said on the way to the call. */
  toolCalled(): string {
    const remark = this.#text.trim() && this.#text;
    this.#earlier = this.text;
    this.#text = "";
    return remark;
  }

  /** The error that ended the prompt, for a program that gives it as the last of the answer. */
  error({ modelAnswered }: { modelAnswered: boolean }): string | undefined {
    if (!this.quirks.speaksAsModel) return undefined;
    const last = this.#text.slice(this.#lastChunk);
    const isError = last.startsWith("Error: ") && (!modelAnswered || SERVICE_ERROR.test(last.slice(0, 500)));
    return isError ? last : undefined;
  }
}
