import { formatDuration } from "../../../../duration.js";
import type { LoopRun } from "../../../contract/schemas/loop.js";
import { command } from "../command.js";
import { declined, declines, YES } from "../input.js";
import { note, table } from "../output.js";

function row({ id, status, trigger, due_at, started_at, ended_at, exit_code, signal, error }: LoopRun): string[] {
  const took = started_at && formatDuration((ended_at ? Date.parse(ended_at) : Date.now()) - Date.parse(started_at));
  return [id, status, trigger, due_at, took ?? "-", String(exit_code ?? signal ?? error ?? "-")];
}

export const start = command({
  name: "loop run start",
  summary: "Start a run now",
  args: ["NAME"],
  examples: ["orcr loop run start nightly"],
  async run({ client, args: [name = ""] }) {
    const result = await client.call("loop.run.start", { name });
    return { result, text: `${result.run.path} ${result.run.status}` };
  },
});

export const stop = command({
  name: "loop run stop",
  summary: "Stop runs, with their processes and agents",
  args: ["NAME", "[ID]"],
  options: YES,
  examples: ["orcr loop run stop nightly", "orcr loop run stop nightly r4k2xq -y"],
  async run({ client, options, args: [name = "", id], json }) {
    const question = id ? `Stop ${id} and its agents?` : `Stop every open run of ${name}, and their agents?`;
    if (await declines({ options, json }, () => question)) return declined("stopped");
    const result = await client.call("loop.run.stop", { name, id });
    const lines = [
      ...result.stopped.map(({ path, status }) => `${path} ${status}`),
      ...result.skipped.map(({ path, status }) => `${path} had already ended (${status})`),
    ];
    return { result, text: lines.join("\n") || `${name} has no open runs.` };
  },
});

export const ls = command({
  name: "loop run ls",
  summary: "List a loop's runs",
  args: ["NAME"],
  options: { all: { help: "Ended runs too" } },
  examples: ["orcr loop run ls nightly --all"],
  async run({ client, options, args: [name = ""], json }) {
    const result = await client.call("loop.run.ls", { name, ...options });
    if (json) return { result };
    if (result.truncated) note("Older ended runs are left out.");
    if (result.runs.length > 0) {
      return { result, text: table([["ID", "STATUS", "TRIGGER", "DUE", "TOOK", "EXIT"], ...result.runs.map(row)]) };
    }
    note(options.all ? "No runs." : "No open runs. --all shows the ended ones.");
    return { result };
  },
});
