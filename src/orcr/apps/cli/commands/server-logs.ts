import { watchFile } from "node:fs";
import { DEFAULT_TAIL, readServerLog } from "../../../client/local/server.js";
import { command, parseCount } from "../command.js";
import { print } from "../output.js";

export const logs = command({
  name: "server logs",
  summary: "Read the server's log",
  options: {
    tail: { value: "N", help: `The last N lines (default ${DEFAULT_TAIL})` },
    follow: { short: "f", help: "Keep printing new lines" },
  },
  examples: ["orcr server logs --tail 20 --follow"],
  async run({ client, options, json }) {
    const { lines, newLines } = readServerLog(client, parseCount(options.tail, "--tail"));
    if (options.follow) {
      watchFile(client.home.serverLog, { interval: 250 }, () => {
        for (const line of newLines()) print(json ? JSON.stringify({ ok: true, result: { lines: [line] } }) : line);
      });
    }
    return { result: { lines }, text: lines.join("\n") || undefined };
  },
});
