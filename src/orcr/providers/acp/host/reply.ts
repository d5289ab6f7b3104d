import type { ContentBlock, ContentChunk } from "@agentclientprotocol/sdk";
import type { Quirks } from "../program.js";

export const MAX_ANSWER_LENGTH = 64 * 2 ** 20;
const SERVICE_ERROR =
  /^Error: (Failed to get response|Authentication|Authorization|.*\b(HTTP )?[45]\d\d\b|.*(quota|limit))/i;
const RETRYING = /^Info: .*\bRetrying\.\.\.$/;

/** What a part of a message says. A part that is no text leaves a mark, so that its absence is plain. */
export function wordsOf(content: ContentBlock): string {
  if (content.type === "text") return content.text;
  if (content.type === "resource_link") return `[${content.title ?? content.name}](${content.uri})`;
  if (content.type !== "resource") return `[${content.type}]`;
  return "text" in content.resource ? content.resource.text : `[${content.resource.uri}]`;
}

/** Gathers the answer to one prompt: all that the model says after its last tool call. */
export class ReplyText {
  #text = "";
  /** What it said before a tool call, which is the answer if it says no more. */
  #earlier = "";
  #notices = "";
  #messageId: string | undefined;
  /** Where the latest chunk begins. */
  #lastChunk = 0;
  readonly messageIds = new Set<string>();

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
    // So does Copilot CLI, which says so.
    if (this.quirks.speaksAsModel && RETRYING.test(text)) this.#text = "";
    if (this.quirks.speaksAsModel && this.#text === "" && text.startsWith("Info: ")) {
      this.#notices = text;
      return;
    }
    if (this.#text && messageId && this.#messageId && messageId !== this.#messageId) this.#text += "\n\n";
    this.#messageId = messageId ?? this.#messageId;
    if (messageId) this.messageIds.add(messageId);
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

  /** The words of a hook that stopped the prompt, for a program that gives them as its whole answer. */
  refusal(): string | undefined {
    const { refusalMark } = this.quirks;
    const isRefusal = refusalMark && this.#lastChunk === 0 && this.#text.startsWith(refusalMark);
    return isRefusal ? this.#text.slice(refusalMark.length) : undefined;
  }

  /** The error that ended the prompt, for a program that gives it as the last of the answer. */
  error({ modelAnswered }: { modelAnswered: boolean }): string | undefined {
    if (!this.quirks.speaksAsModel) return undefined;
    const last = this.#text.slice(this.#lastChunk);
    const isError = last.startsWith("Error: ") && (!modelAnswered || SERVICE_ERROR.test(last.slice(0, 500)));
    return isError ? last : undefined;
  }
}
