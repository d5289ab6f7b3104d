// `orcr mcp` for agents. Loading the real server takes as much work as starting the agent's program, and most agents
// never call it. So its answers to a client's opening requests are saved, and it is loaded when one is missing.
import { hash } from "node:crypto";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";

/** These change nothing, and the same ones in the same order always get the same answers. */
const OPENING =
  /^(server\/discover|initialize|notifications\/initialized|(tools|prompts|resources(\/templates)?)\/list)$/;

const [folder = ""] = process.argv.slice(2);
const [input, output] = [new PassThrough(), new PassThrough()];
/** The requests that have had a saved answer. The real server hears them too, and its answers are dropped. */
const answered = new Set<unknown>();
/** Where to save the answer to each request that had none. */
const unsaved = new Map<unknown, string>();
/** Stands for all that the client has said, for as long as that is only its opening. */
let opening: string | undefined = "";
let isServing = false;

function messageIn(line: string): { id?: unknown; method?: unknown } {
  try {
    return Object(JSON.parse(line));
  } catch {
    return {};
  }
}

function replay(file: string): boolean {
  try {
    process.stdout.write(readFileSync(file));
    return true;
  } catch {
    return false;
  }
}

function save(file: string, line: string): void {
  try {
    writeFileSync(`${file}.${process.pid}`, `${line}\n`, { mode: 0o600 });
    renameSync(`${file}.${process.pid}`, file);
  } catch {
    // The disk is full, or this runs in a sandbox. The next agent loads the server too.
  }
}

async function serve(): Promise<void> {
  isServing = true;
  await (await import("./serve.js")).serveMcp({ input, output });
  process.stdin.destroy();
}

function hear(line: string): void {
  input.write(`${line}\n`);
  if (opening === undefined) return;
  const { id, method } = messageIn(line);
  opening = typeof method === "string" && OPENING.test(method) ? hash("sha256", opening + line) : undefined;
  if (opening !== undefined) {
    if (id === undefined) return;
    if (replay(join(folder, opening))) return void answered.add(id);
    unsaved.set(id, join(folder, opening));
  }
  if (!isServing) void serve();
}

function tell(line: string): void {
  const { id, method } = answered.size + unsaved.size > 0 ? messageIn(line) : {};
  if (method === undefined) {
    if (answered.delete(id)) return;
    const file = unsaved.get(id);
    if (file && unsaved.delete(id)) save(file, line);
  }
  process.stdout.write(`${line}\n`);
}

createInterface(process.stdin)
  .on("line", hear)
  .on("close", () => input.end());
createInterface(output).on("line", tell);
process.stdout.on("error", () => process.exit(0));
