import { OrcrError } from "../contract/errors.js";
import type { Input, Output } from "../contract/index.js";
import type { WaitResult, WaitTarget } from "../contract/schemas/agent.js";
import type { Client } from "./client.js";
import type { WaitOptions } from "./wait-here.js";
import { waitHere } from "./wait-here.js";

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
  const ended = `${path} ended (${exit_reason})${target.error ? `: ${target.error}` : "."}`;
  const message = exit_reason ? ended : `${target.error}`;
  return new OrcrError("agent_ended", message, { uuid, path, exit_reason, exit_code, last_screen });
}

export type Answer = Output<"agent.lastResponse">;

/** Waits for an agent's turn and reads its answer. Throws if it is blocked or was cut short. */
export async function awaitAnswer(client: Client, uuid: string, options?: WaitOptions): Promise<Answer> {
  const [target] = (await wait(client, [uuid], options)).targets;
  // Of one that only gave no answer, reading the answer says why.
  if (target && !target.ok && !["interrupted", "unanswered", "refused"].includes(target.reason))
    throw failureOf(target);
  return client.call("agent.lastResponse", { target: uuid });
}

/** Waits for the agent, and reads the answer to one turn, whatever prompts came after it. */
export async function awaitTurn(client: Client, uuid: string, id: string, options?: WaitOptions): Promise<Answer> {
  const [target] = (await wait(client, [uuid], options)).targets;
  const { agent, turns } = await client.call("agent.logs", { target: uuid, turn: id });
  const { state, response, usage = [] } = turns[0] ?? {};
  if (state === "completed" && !target?.questions)
    return { uuid, path: agent.path, response: { text: response ?? "", usage } };
  if (target && !target.ok) throw failureOf(target);
  // It joined the turn that was open, and shares that one's answer.
  if (state === "steered") return client.call("agent.lastResponse", { target: uuid });
  throw new OrcrError("agent_ended", `${agent.path} has no answer to that prompt: its turn was ${state}.`, { uuid });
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
