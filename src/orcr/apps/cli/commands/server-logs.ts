import { readFileSync, statSync, watchFile } from "node:fs";
import { ensurePrivateFolder } from "../../../system/home.js";
import { command } from "../command.js";
import { print } from "../output.js";
import { parseCount } from "../parse.js";

const DEFAULT_TAIL = 200;

/** Gives the whole lines that are new since it was last called, starting again when the file is rotated. */
function lineReader(file: string): () => string[] {
  let read = { inode: 0, bytes: 0 };
  return () => {
    const inode = statSync(file, { throwIfNoEntry: false })?.ino;
    if (inode === undefined) return [];
    const content = readFileSync(file);
    const from = inode === read.inode && read.bytes <= content.length ? read.bytes : 0;
    read = { inode, bytes: content.lastIndexOf("\n") + 1 };
    return content.toString("utf8", from, read.bytes).split("\n").slice(0, -1);
  };
}

export const logs = command({
  options: {
    tail: { value: "N", help: `The last N lines (default ${DEFAULT_TAIL})` },
    follow: { short: "f", help: "Keep printing new lines" },
  },
  examples: ["orcr server logs --tail 20 --follow"],
  async run({ client: { home }, options, json }) {
    const tail = parseCount(options.tail, "--tail") ?? DEFAULT_TAIL;
    ensurePrivateFolder(home.root);
    const newLines = lineReader(home.serverLog);
    const all = newLines();
    const lines = all.slice(Math.max(0, all.length - tail));
    if (options.follow) {
      watchFile(home.serverLog, { interval: 250 }, () => {
        for (const line of newLines()) print(json ? JSON.stringify({ ok: true, result: { lines: [line] } }) : line);
      });
    }
    return { result: { lines }, text: lines.join("\n") || undefined };
  },
});
