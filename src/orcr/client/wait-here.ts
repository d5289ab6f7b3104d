import { parseDuration } from "../contract/duration.js";
import type { Agent, WaitResult } from "../contract/schemas/agent.js";
import { Disconnected } from "./connection.js";
import type { LocalLink } from "./local-link.js";
import { subscribe } from "./subscribe.js";
export interface WaitOptions {
  timeout?: string;
  /** Ends the wait, with the signal's reason, and leaves the agents as they are. */
  signal?: AbortSignal;
  /** Hears each change to a target, and how many have not settled. */
  onProgress?(agent: Agent, left: number): void;
}

/** Resolves when all the targets are settled at once. It starts the server again if that goes away. */
export async function waitHere(client: LocalLink, patterns: string[], options: WaitOptions): Promise<WaitResult> {
  const { signal, onProgress } = options;
  const deadline =
    options.timeout === undefined ? undefined : performance.now() + parseDuration(options.timeout, "The timeout");
  for (let targets = patterns; ; ) {
    signal?.throwIfAborted();
    const connection = await client.connect();
    const timeout = deadline === undefined ? undefined : `${Math.max(1, Math.ceil(deadline - performance.now()))}ms`;
    const abort = () => connection.socket.destroy();
    signal?.addEventListener("abort", abort);
    try {
      signal?.throwIfAborted();
      const opened = await subscribe(client, connection, "agent.wait", { targets, timeout });
      targets = opened.result.uuids;
      for await (const event of opened.events) {
        if (event.type === "wait.done") return event.result;
        onProgress?.(event.agent, event.left);
      }
    } catch (error) {
      if (!(error instanceof Disconnected)) throw error;
    } finally {
      signal?.removeEventListener("abort", abort);
    }
  }
}
