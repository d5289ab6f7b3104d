import { invalidRequest } from "../../errors.js";
import { command } from "../command.js";
import { canConfirm, confirm, readPrompt } from "../input.js";

const NAMED_IN_QUESTION = 10;

export const send = command({
  args: ["TARGET", "[PROMPT]"],
  options: {
    prompt: { short: "p", value: "TEXT", help: "The prompt; - reads it from standard input" },
    steer: { help: "Deliver it in the middle of the open turn" },
    raw: { help: "Type it as it is, for a slash command" },
  },
  examples: [
    'orcr agent send fix "Now add a test for it"',
    'orcr agent send fix --steer "Leave the migrations alone"',
    "orcr agent send fix --raw /compact",
  ],
  async run({ client, options: { prompt: option, steer, raw }, args: [target = "", argument] }) {
    const given = option ?? argument;
    if (given === undefined || (option !== undefined && argument !== undefined)) {
      throw invalidRequest("Give the prompt once: after the target, or with -p.");
    }
    const result = await client.call("agent.send", { target, prompt: await readPrompt(given), steer, raw });
    return { result, text: `${result.agent.path} ${result.agent.status}` };
  },
});

export const interrupt = command({
  args: ["TARGET"],
  examples: ["orcr agent interrupt fix"],
  async run({ client, args: [target = ""] }) {
    const result = await client.call("agent.interrupt", { target });
    return { result, text: `${result.agent.path} ${result.agent.status}` };
  },
});

export const kill = command({
  args: ["PATTERN..."],
  options: {
    yes: { short: "y", help: "Do not ask first; only a terminal is ever asked" },
    force: { help: "Give them no time to exit by themselves" },
  },
  examples: ["orcr agent kill fix", 'orcr agent kill "review/**" -y --force'],
  async run({ client, options: { yes, force }, args, json }) {
    let targets = args;
    const doomed =
      !yes && !json && canConfirm() ? (await client.call("agent.kill", { targets, dryRun: true })).killed : [];
    if (doomed.length > 0) {
      const names = doomed.slice(0, NAMED_IN_QUESTION).map(({ path }) => path);
      const more = doomed.length > names.length ? ` and ${doomed.length - names.length} more` : "";
      if (!(await confirm(`Kill ${names.join(", ")}${more}?`)))
        return { result: {}, text: "Nothing was killed.", exitCode: 1 };
      // Exactly those that were shown, whatever has started since.
      targets = doomed.map(({ uuid }) => uuid);
    }
    const result = await client.call("agent.kill", { targets, force });
    const lines = [
      ...result.killed.map(({ path, exit_reason }) => `${path} ${exit_reason}`),
      ...result.skipped.map(({ path, exit_reason }) => `${path} had already ended (${exit_reason})`),
    ];
    return { result, text: lines.join("\n") };
  },
});
