import type { Input, Output } from "../api/types.js";
import { parseDuration } from "../contract/duration.js";
import { OrcrError } from "../contract/errors.js";
import type { Agent, WaitEvent, WaitResult, WaitTarget } from "../contract/schemas/agent.js";
import type { Client } from "./client.js";
import { Disconnected } from "./connection.js";
import { subscribe } from "./subscribe.js";

export interface WaitOptions {
  timeout?: string;
  /** Ends the wait, with the signal's reason, and leaves the agents as they are. */
  signal?: AbortSignal;
  /** Hears each change to a target, and how many have not settled. */
  onProgress?(agent: Agent, left: number): void;
}

/** Resolves when all the targets are settled at once. It starts the server again if that goes away. */
export async function waitHere(client: Client, patterns: string[], options: WaitOptions): Promise<WaitResult> {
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
      const opened = await subscribe<"agent.wait", WaitEvent>(client, connection, "agent.wait", { targets, timeout });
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

/** Waits for agents here and in the pools that the home has joined. */
export async function wait(client: Client, patterns: string[], options: WaitOptions = {}): Promise<WaitResult> {
  const waitFor = client.seesPools ? (await import("./pool/wait.js")).waitAnywhere : waitHere;
  return waitFor(client, patterns, options);
}

/** What a target that did not settle well amounts to. */
export function failureOf(target: WaitTarget): OrcrError {
  const { uuid, path, reason, blocked_kind, exit_reason, exit_code, last_screen } = target;
  if (reason === "wait_timeout") return new OrcrError(reason, `${path} is still ${target.status}.`, { uuid, path });
  if (blocked_kind) {
    const message = `${path} is blocked (${blocked_kind}): ${target.blocked_detail}`;
    return new OrcrError("blocked", message, { uuid, path, blocked_kind });
  }
  const message = `${path} ended (${reason})${target.error ? `: ${target.error}` : "."}`;
  return new OrcrError("agent_ended", message, { uuid, path, exit_reason, exit_code, last_screen });
}

export type Answer = Output<"agent.lastResponse">;

/** Waits for an agent's turn and reads its answer. Throws if it is blocked or was cut short. */
export async function awaitAnswer(client: Client, uuid: string, options?: WaitOptions): Promise<Answer> {
  const [target] = (await wait(client, [uuid], options)).targets;
  if (target && !target.ok) throw failureOf(target);
  return client.call("agent.lastResponse", { target: uuid });
}

/** Ends an agent that will give no answer, unless a person can still unblock it. */
export async function abandon(client: Client, uuid: string, error: unknown): Promise<void> {
  if (error instanceof OrcrError && ["blocked", "agent_ended"].includes(error.code)) return;
  await client.call("agent.kill", { targets: [uuid] }).catch(() => {});
}

/** Runs an agent for one answer. */
export async function ask(client: Client, input: Input<"agent.run">, options?: WaitOptions): Promise<Answer> {
  const gc = input.gc ?? "immediate";
  const { agent } = await client.call("agent.run", { ...input, gc });
  try {
    return await awaitAnswer(client, agent.uuid, options);
  } catch (error) {
    if (gc === "immediate") await abandon(client, agent.uuid, error);
    throw error;
  }
}
