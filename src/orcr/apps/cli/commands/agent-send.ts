import { awaitTurn } from "../../../client/wait.js";
import { parseDuration } from "../../../contract/duration.js";
import { invalidRequest } from "../../../contract/errors.js";
import { hasWildcard } from "../../../contract/paths.js";
import { command } from "../command.js";
import { forEachAgent } from "../for-each.js";
import { readPrompt } from "../input.js";
import { agentsMatching } from "../matches.js";
import { note } from "../output.js";
import { withProgress } from "../progress.js";

export const send = command({
  name: "agent send",
  summary: "Give an agent, or all that match a pattern, another prompt",
  args: ["TARGET", "[PROMPT]"],
  options: {
    prompt: { short: "p", value: "TEXT", help: "The prompt; - reads it from standard input" },
    wait: { help: "Wait for the answer, and print it" },
    timeout: { value: "DURATION", help: "With --wait: give up after this long, with exit code 3" },
    steer: { help: "Deliver it in the middle of the open turn" },
    raw: { help: "Type it as it is, for a slash command" },
  },
  examples: [
    'orcr agent send fix --wait "Now add a test for it"',
    'orcr agent send "review/*" --steer "Leave the migrations alone"',
    "orcr agent send fix --raw /compact",
  ],
  async run({ client, options: { prompt: option, steer, raw, wait, timeout }, args: [target = "", argument], json }) {
    const given = option ?? argument;
    if (given === undefined || (option !== undefined && argument !== undefined)) {
      throw invalidRequest("Give the prompt once: after the target, or with -p.");
    }
    if (timeout !== undefined && !wait) throw invalidRequest("--timeout needs --wait.");
    if (timeout !== undefined) parseDuration(timeout, "--timeout");
    const prompt = await readPrompt(given);
    return withProgress(async (onProgress) => {
      async function sendTo(one: string) {
        const sent = await client.call("agent.send", { target: one, prompt, steer, raw });
        const { uuid, path, status, blocked_kind } = sent.agent;
        if (blocked_kind === "question" && !json) {
          note(
            `${path} asks a question, and this prompt waits behind it. Answer with: orcr agent answer /${path} TEXT`,
          );
        }
        if (!wait) return { result: sent, text: `${path} ${status}` };
        const result = await awaitTurn(client, uuid, sent.turn, { timeout, onProgress });
        return { result, text: result.response.text };
      }
      if (!hasWildcard(target)) return sendTo(target);
      return forEachAgent(await agentsMatching(client, target), ({ uuid }) => sendTo(uuid), { headed: wait === true });
    });
  },
});

export const answer = command({
  name: "agent answer",
  summary: "Answer an agent's question or plan: with a choice, its number, or words of your own",
  args: ["TARGET", "TEXT..."],
  examples: [
    "orcr agent answer fix 2",
    "orcr agent answer fix yes",
    'orcr agent answer fix Postgres "Keep the old table"',
  ],
  async run({ client, args: [target = "", ...answers] }) {
    const result = await client.call("agent.answer", { target, answers });
    return { result, text: `${result.agent.path} was told: ${result.answers.join("; ")}` };
  },
});
