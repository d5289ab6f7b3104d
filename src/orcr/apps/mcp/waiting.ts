// Waiting for a model: clients cut a tool call off after a minute, so a long wait is several short ones.

import type { Client } from "../../client/client.js";
import { failureOf, wait } from "../../client/wait.js";
import type { Input } from "../../contract/index.js";
import type { WaitTarget } from "../../contract/schemas/agent.js";

export const LONGEST_WAIT = "50s";

const CALL_AGAIN = "Not finished yet. Call agent_wait again with the same targets.";

async function outcomeOf(client: Client, target: WaitTarget) {
  const { uuid, path, status, reason, ok, approval_id, branch } = target;
  const about = { uuid, path: `/${path}`, status, reason, ...(branch && { branch }) };
  if (approval_id) return { ...about, note: "It waits for the owner to approve a step." };
  if (!ok) return { ...about, note: failureOf(target).message };
  // Anyone may be waited for, but only a descendant's answer may be read.
  const answer = await client.call("agent.lastResponse", { target: uuid }).catch(() => undefined);
  return { ...about, response: answer && { text: answer.response.text } };
}

export async function waitAndRead(client: Client, input: Input<"agent.wait">, signal?: AbortSignal) {
  const { targets, all_ok, timed_out } = await wait(client, input.targets, {
    timeout: input.timeout ?? LONGEST_WAIT,
    signal,
  });
  const outcomes = await Promise.all(targets.map((target) => outcomeOf(client, target)));
  return { targets: outcomes, all_ok, timed_out, ...(timed_out && { next: CALL_AGAIN }) };
}

export async function askAndRead(client: Client, input: Input<"agent.run">, signal?: AbortSignal) {
  const { agent } = await client.call("agent.run", { gc: "immediate", ...input });
  const [target] = (await wait(client, [agent.uuid], { timeout: LONGEST_WAIT, signal })).targets;
  if (target && !target.ok && target.reason !== "wait_timeout") throw failureOf(target);
  const next = `Not finished yet. Call agent_wait with the targets ["${agent.uuid}"] to get its answer.`;
  return { ...(target && (await outcomeOf(client, target))), ...(!target?.ok && { next }) };
}
