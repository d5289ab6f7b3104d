import { command, parseCount } from "../command.js";
import { note } from "../output.js";

export const open = command({
  name: "console",
  summary: "Print a one-time link to the fleet, the inbox and the audit trail in a browser",
  options: {
    port: { value: "N", help: "The port on 127.0.0.1, as for an SSH tunnel (default: any free one)" },
    close: { help: "Stop serving it, and end every browser's session" },
  },
  examples: ["orcr console", "orcr console --port 8700", "orcr console --close"],
  async run({ client, options, json }) {
    if (options.close) return { result: await client.call("console.close", {}) };
    const result = await client.call("console.open", { port: parseCount(options.port, "--port") });
    if (!json) note("This link works once, within five minutes:");
    return { result, text: result.url };
  },
});
