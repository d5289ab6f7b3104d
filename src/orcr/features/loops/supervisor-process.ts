// The parent of one run's program. It outlives the server, so that the run's output and exit status are never lost.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, constants, existsSync, openSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { errnoOf, messageOf } from "../../contract/errors.js";
import type { Config } from "../../system/config/schema.js";
import { sleep } from "../../system/timers.js";
import type { RunOutcome } from "./record.js";
import { type OutputName, RunLogWriter } from "./run-log.js";

/** Comes on standard input, since the environment holds secrets. */
export interface Orders {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  logs: Config["logs"];
}

/** A longer line is logged in pieces of this many characters. */
const LONGEST_LINE = 16_384;
const PIECE = new RegExp(`.{1,${LONGEST_LINE}}`, "gsu");
/** How long to read on after the exit, when something that the program left behind still holds its output open. */
const LINGER_MS = 1000;
const RETRY_MS = 500;

const folder = process.argv[2] ?? "";

/** Waits out a full disk. The file appears whole. */
async function save(name: string, text: string): Promise<void> {
  for (const draft = join(folder, `${name}.new`); existsSync(folder); await sleep(RETRY_MS)) {
    try {
      writeFileSync(draft, text);
      return renameSync(draft, join(folder, name));
    } catch {}
  }
}

/** Node would give the program sockets, on which `echo > /dev/stderr` fails. */
function capture(stream: OutputName, log: RunLogWriter) {
  const fifo = join(folder, stream);
  const reader = new Socket({ fd: openSync(fifo, constants.O_RDONLY | constants.O_NONBLOCK), writable: false });
  const writer = openSync(fifo, "w");
  rmSync(fifo);
  let begun = "";
  const write = (lines: string[]) => {
    try {
      log.write(stream, lines);
    } catch {
      // A full disk costs the log, and not the run.
    }
  };
  reader.setEncoding("utf8").on("data", (text: string) => {
    const lines = (begun + text).split(/\r?\n/);
    const pieces = lines.flatMap((line) => (line.length > LONGEST_LINE ? (line.match(PIECE) ?? []) : line));
    begun = pieces.pop() ?? "";
    write(pieces);
  });
  return { writer, closed: once(reader, "close").catch(() => {}), flush: () => begun && write([begun]) };
}

async function keep(): Promise<RunOutcome> {
  const orders = await json(process.stdin).catch(() => {
    throw new Error("the server ended before the run began");
  });
  const { argv, cwd, env, logs } = orders as Orders;
  const [program = "", ...args] = argv;
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`the folder ${cwd} is gone`);
  execFileSync("mkfifo", ["-m", "600", "stdout", "stderr"], { cwd: folder });
  const log = new RunLogWriter(folder, logs);
  const outputs = [capture("stdout", log), capture("stderr", log)];
  const writers = outputs.map(({ writer }) => writer);
  const child = spawn(program, args, { cwd, env, detached: true, stdio: ["ignore", ...writers] });
  for (const writer of writers) closeSync(writer);
  if (child.pid) void save("started", `${child.pid}\n`);

  const [code, signal] = await once(child, "exit").catch((error) => {
    throw new Error(`${program} could not be started: ${errnoOf(error) === "ENOENT" ? "not found" : messageOf(error)}`);
  });
  const at = Date.now();
  await Promise.race([Promise.all(outputs.map(({ closed }) => closed)), sleep(LINGER_MS)]);
  for (const { flush } of outputs) flush();
  return { code: code ?? undefined, signal: signal ?? undefined, at };
}

// Whatever is sent to end the run, its end must still be written down.
for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => {});
const outcome = await keep().catch((error): RunOutcome => ({ error: messageOf(error), at: Date.now() }));
await save("outcome.json", JSON.stringify(outcome));
process.exit(0);
