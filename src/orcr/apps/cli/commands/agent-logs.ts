import type { Client } from "../../../client/client.js";
import { watch } from "../../../client/subscribe.js";
import { invalidRequest } from "../../../contract/errors.js";
import type { Agent, Turn } from "../../../contract/schemas/agent.js";
import { sleep } from "../../../system/timers.js";
import { command } from "../command.js";
import { note, print } from "../output.js";
import { parseCount } from "../parse.js";

const POOL_POLL_MS = 2000;
const POOL_POLL_TURNS = 100;

const promptText = ({ prompt }: Turn) => prompt.replace(/^/gm, "> ");

const answerText = ({ state, response, remarks = [], refusal }: Turn) =>
  [...remarks, response, state !== "completed" && `[${state}]${refusal ? ` ${refusal}` : ""}`]
    .filter(Boolean)
    .join("\n");

function failureText({ error, last_screen }: Agent): string[] {
  return [error && `[failed] ${error}`, last_screen && `Its last screen:\n${last_screen.trimEnd()}`].filter(
    (text): text is string => Boolean(text),
  );
}

/** Prints each prompt as it is taken and each answer as it is saved, until the agent ends. */
async function follow(client: Client, target: string, tail: number | undefined, json: boolean): Promise<undefined> {
  const { uuid, path, pool } = (await client.call("agent.get", { target })).agent;
  const events = await watch(client, { pattern: `/${path}` });
  const began = tail === 0 ? new Date().toISOString() : "";
  const printed = new Map<string, "prompt" | "all">();

  function show(turn: Turn): void {
    const before = printed.get(turn.id);
    const now = turn.ended_at || turn.state === "steered" ? "all" : turn.started_at ? "prompt" : undefined;
    if (!now || now === before) return;
    printed.set(turn.id, now);
    const parts = [...(before ? [] : [promptText(turn)]), ...(now === "all" ? [`${answerText(turn)}\n`] : [])];
    print(json ? JSON.stringify({ ok: true, result: { uuid, path, turn } }) : parts.join("\n"));
  }

  let { agent, turns } = await client.call("agent.logs", { target: uuid, tail });
  turns.forEach(show);
  // A pooled agent's events stay on its worker.
  while (pool && agent.status !== "ended") {
    await sleep(POOL_POLL_MS);
    const seen = turns;
    ({ agent, turns } = await client.call("agent.logs", { target: uuid, tail: POOL_POLL_TURNS }));
    const from = seen[0]?.created_at ?? began;
    turns = turns.filter(({ created_at }) => created_at >= from);
    turns.forEach(show);
  }
  if (agent.status === "ended") events.close();
  for await (const event of events) {
    if (!("uuid" in event) || event.uuid !== uuid) continue;
    if ("turn" in event) (await client.call("agent.logs", { target: uuid, turn: event.turn })).turns.forEach(show);
    if (event.type === "agent.status") agent = event.agent;
    if (agent.status === "ended") break;
  }
  if (!json) failureText(agent).forEach(print);
}

export const logs = command({
  name: "agent logs",
  summary: "Read an agent's prompts and answers",
  args: ["TARGET"],
  options: {
    "last-response": { help: "Print only the answer to the latest prompt" },
    tail: { value: "N", help: "Only the last N turns" },
    follow: { short: "f", help: "Keep printing turns until the agent ends" },
  },
  examples: ["orcr agent logs fix --last-response", "orcr agent logs fix --tail 1 --follow"],
  async run({ client, options, args: [target = ""], json }) {
    const tail = parseCount(options.tail, "--tail");
    if (options["last-response"]) {
      if (options.follow || tail !== undefined)
        throw invalidRequest("--last-response takes neither --tail nor --follow.");
      const result = await client.call("agent.lastResponse", { target });
      return { result, text: result.response.text };
    }
    if (options.follow) return follow(client, target, tail, json);

    const result = await client.call("agent.logs", { target, tail });
    if (result.truncated && !json) note("Older turns are left out, since they do not fit in one answer.");
    const parts = [
      ...result.turns.map((turn) => `${promptText(turn)}\n${answerText(turn)}`),
      ...failureText(result.agent),
    ];
    return { result, text: parts.join("\n\n") || undefined };
  },
});
