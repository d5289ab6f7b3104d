import { parseDuration } from "../contract/duration.js";
import type { EventOf, Input } from "../contract/index.js";
import type { Agent, WaitResult } from "../contract/schemas/agent.js";
import type { Task, TaskWaitResult } from "../contract/schemas/task.js";
import { Disconnected } from "./connection.js";
import type { LocalLink } from "./local-link.js";
import { subscribe } from "./subscribe.js";
export interface WaitOptions {
  timeout?: string;
  /** Ends the wait, with the signal's reason, and leaves the agents as they are. */
  signal?: AbortSignal;
  /** Leaves the bad endings for the next wait on a pattern too. */
  peek?: boolean;
  /** Hears each change to a target, and how many have not settled. */
  onProgress?(agent: Agent, left: number): void;
}

export interface TaskWaitOptions extends Omit<WaitOptions, "onProgress" | "peek"> {
  /** Hears each change of a task's status. */
  onProgress?(task: Task): void;
}

/** The events of a wait, which never end of themselves. It starts the server again if that goes away. */
async function* waitEvents<M extends "agent.wait" | "task.wait">(
  client: LocalLink,
  method: M,
  patterns: string[],
  options: Omit<WaitOptions, "onProgress">,
): AsyncGenerator<EventOf<M>, never> {
  const { signal, peek } = options;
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
      const input: Input<"agent.wait" | "task.wait"> = { targets, timeout, peek };
      const { result, events } = await subscribe(client, connection, method, input as Input<M>);
      // Agents that end meanwhile would no longer match their pattern.
      targets = (result as { uuids?: string[] }).uuids ?? targets;
      yield* events;
    } catch (error) {
      if (!(error instanceof Disconnected)) throw error;
    } finally {
      signal?.removeEventListener("abort", abort);
    }
  }
}

/** Resolves when all the targets on this machine are settled at once. */
export async function waitHere(client: LocalLink, patterns: string[], options: WaitOptions): Promise<WaitResult> {
  for await (const event of waitEvents(client, "agent.wait", patterns, options)) {
    if (event.type === "wait.done") return event.result;
    options.onProgress?.(event.agent, event.left);
  }
  throw new Disconnected(false);
}

/** Resolves when none of the tasks can move. */
export async function waitForTasks(
  client: LocalLink,
  patterns: string[],
  options: TaskWaitOptions,
): Promise<TaskWaitResult> {
  for await (const event of waitEvents(client, "task.wait", patterns, options)) {
    if (event.type === "wait.done") return event.result;
    options.onProgress?.(event.task);
  }
  throw new Disconnected(false);
}
