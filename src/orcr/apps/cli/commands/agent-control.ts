import { command } from "../command.js";
import { declined, declines, YES } from "../input.js";

const NAMED_IN_QUESTION = 10;

export const interrupt = command({
  name: "agent interrupt",
  summary: "Cut an agent's turn short",
  args: ["TARGET"],
  examples: ["orcr agent interrupt fix"],
  async run({ client, args: [target = ""] }) {
    const result = await client.call("agent.interrupt", { target });
    return { result, text: `${result.agent.path} ${result.agent.status}` };
  },
});

export const kill = command({
  name: "agent kill",
  summary: "End agents and all their processes",
  args: ["PATTERN..."],
  options: {
    ...YES,
    force: { help: "Give them no time to exit by themselves" },
  },
  examples: ["orcr agent kill fix", 'orcr agent kill "review/**" -y --force'],
  async run({ client, options, args, json }) {
    let targets = args;
    async function question() {
      const doomed = (await client.call("agent.kill", { targets, dryRun: true })).killed;
      if (doomed.length === 0) return undefined;
      // Exactly those that are shown, whatever starts meanwhile.
      targets = doomed.map(({ uuid }) => uuid);
      const names = doomed.slice(0, NAMED_IN_QUESTION).map(({ path }) => path);
      const more = doomed.length > names.length ? ` and ${doomed.length - names.length} more` : "";
      return `Kill ${names.join(", ")}${more}?`;
    }
    if (await declines({ options, json }, question)) return declined("killed");
    const result = await client.call("agent.kill", { targets, force: options.force });
    const lines = [
      ...result.killed.map(({ path, exit_reason }) => `${path} ${exit_reason}`),
      ...result.skipped.map(({ path, exit_reason }) => `${path} had already ended (${exit_reason})`),
    ];
    return { result, text: lines.join("\n") };
  },
});
