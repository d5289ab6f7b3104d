import { randomUUID } from "node:crypto";
import { type ElicitResult, isSpecType } from "@modelcontextprotocol/server";
import type { ShowForm } from "./channel.js";

/**
 * The forms that older clients are being shown over HTTP. Each request has a server of its own, so the SDK cannot
 * match an answer, which comes in a second request, with the call that waits for it.
 */
export class OpenForms {
  private readonly waiting = new Map<string, (answer: unknown) => void>();

  /** `keyOf` joins a message's id with its caller and session. */
  showTo(keyOf: (id: unknown) => string): ShowForm {
    return async ({ transport }, params, { signal, timeout, relatedRequestId }) => {
      signal.throwIfAborted();
      const id = randomUUID();
      let settle = (_answer?: unknown) => {};
      const answered = new Promise((resolve) => {
        settle = resolve;
      });
      const giveUp = () => settle();
      const timer = setTimeout(giveUp, timeout);
      signal.addEventListener("abort", giveUp);
      this.waiting.set(keyOf(id), settle);
      try {
        await transport?.send({ jsonrpc: "2.0", id, method: "elicitation/create", params }, { relatedRequestId });
        const answer = await answered;
        if (isSpecType.ElicitResult(answer)) return answer as ElicitResult;
        const withdrawn = { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: id } } as const;
        await transport?.send(withdrawn, { relatedRequestId });
        throw new Error("The form was not answered.");
      } finally {
        clearTimeout(timer);
        signal.removeEventListener("abort", giveUp);
        this.waiting.delete(keyOf(id));
      }
    };
  }

  /** Whether a call was waiting for this answer. */
  deliver(key: string, answer: unknown): boolean {
    this.waiting.get(key)?.(answer);
    return this.waiting.has(key);
  }
}
