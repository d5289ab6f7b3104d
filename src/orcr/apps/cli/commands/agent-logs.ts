import type { Client } from "../../../client/client.js";
import { watch } from "../../../client/subscribe.js";
import { invalidRequest } from "../../../contract/errors.js";
import { hasWildcard } from "../../../contract/paths.js";
import type { Agent, Turn } from "../../../contract/schemas/agent.js";
import { oneLine } from "../../../contract/text.js";
import { sleep } from "../../../system/timers.js";
import { command, parseCount } from "../command.js";
import { forEachAgent } from "../for-each.js";
import { agentsMatching } from "../matches.js";
import { note, print } from "../output.js";

const POOL_POLL_MS = 2000;
const POOL_POLL_TURNS = 100;

const promptText = ({ prompt }: Turn) => prompt.replace(/^/gm, "> ");

const answerText = ({ state, response, remarks = [], refusal }: Turn) =>
  [...remarks, response, state !== "completed" && `[${state}]${refusal ? ` ${refusal}` : ""}`]
    .filter(Boolean)
    .join("\n");

const callLines = ({ calls = [] }: Turn, after = 0) =>
  calls.filter(({ number }) => number > after).map(({ tool, summary }) => oneLine(`* ${tool} ${summary}`));

function failureText({ error, last_screen }: Agent): string[] {
  return [error && `[failed] ${error}`, last_screen && `Its last screen:\n${last_screen.trimEnd()}`].filter(
    (text): text is string => Boolean(text),
  );
}

interface FollowOptions {
  tail: number | undefined;
  json: boolean;
  /** Each line starts with the agent's path, since others' lines come between. */
  named?: boolean;
}

/** Prints each prompt, tool call and answer as it comes, until the agent ends. */
async function follow(client: Client, target: string, { tail, json, named }: FollowOptions): Promise<undefined> {
  const { uuid, path, pool } = (await client.call("agent.get", { target })).agent;
  const events = await watch(client, { pattern: `/${path}` });
  const began = tail === 0 ? new Date().toISOString() : "";
  const printed = new Map<string, "prompt" | "all">();
  const lastCalls = new Map<string, number | undefined>();
  const say = (text: string) => print(named ? text.replace(/^(?=.)/gm, `${path}: `) : text);

  function show(turn: Turn): void {
    const before = printed.get(turn.id);
    const now = turn.ended_at || turn.state === "steered" ? "all" : turn.started_at ? "prompt" : undefined;
    const calls = callLines(turn, lastCalls.get(turn.id));
    if (!now || (now === before && calls.length === 0)) return;
    lastCalls.set(turn.id, turn.calls?.at(-1)?.number);
    printed.set(turn.id, now);
    const parts = [
      ...(before ? [] : [promptText(turn)]),
      ...calls,
      ...(now === "all" && before !== now ? [`${answerText(turn)}\n`] : []),
    ];
    if (json) print(JSON.stringify({ ok: true, result: { uuid, path, turn } }));
    else say(parts.join("\n"));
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
  if (!json) failureText(agent).forEach(say);
}

export const logs = command({
  name: "agent logs",
  summary: "Read the prompts, tool calls and answers of an agent, or of all that match a pattern",
  args: ["TARGET"],
  options: {
    "last-response": { help: "Print only the answer to the latest prompt" },
    tail: { value: "N", help: "Only the last N turns" },
    follow: { short: "f", help: "Keep printing turns until the agent ends" },
  },
  examples: [
    "orcr agent logs fix --last-response",
    "orcr agent logs fix --tail 1 --follow",
    'orcr agent logs "review/*" --last-response',
  ],
  async run({ client, options, args: [target = ""], json }) {
    const tail = parseCount(options.tail, "--tail");
    if (options["last-response"] && (options.follow || tail !== undefined))
      throw invalidRequest("--last-response takes neither --tail nor --follow.");

    async function read(one: string) {
      if (options["last-response"]) {
        const result = await client.call("agent.lastResponse", { target: one });
        return { result, text: result.response.text };
      }
      const result = await client.call("agent.logs", { target: one, tail });
      if (result.truncated && !json) note("Older turns are left out, since they do not fit in one answer.");
      const turns = result.turns.map((turn) => [promptText(turn), ...callLines(turn), answerText(turn)].join("\n"));
      return { result, text: [...turns, ...failureText(result.agent)].join("\n\n") || undefined };
    }

    if (!hasWildcard(target)) return options.follow ? follow(client, target, { tail, json }) : read(target);
    const agents = await agentsMatching(client, target, { ended: true });
    if (!options.follow) return forEachAgent(agents, ({ uuid }) => read(uuid));
    await Promise.all(agents.map(({ uuid }) => follow(client, uuid, { tail, json, named: true })));
    return undefined;
  },
});
