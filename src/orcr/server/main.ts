// The server's process. Whoever started it hears, once, how the start went.
import { chmodSync } from "node:fs";
import { createRequire } from "node:module";
import { environmentError, errorBody, messageOf, OrcrError } from "../contract/errors.js";
import { connectSocket } from "../system/connect.js";
import { ensurePrivateFolder, findHome, type Home } from "../system/home.js";
import { tryLock } from "../system/lock.js";
import { writeFault } from "../system/store/disk.js";
import { sleep } from "../system/timers.js";
import type { StartReport } from "./spawn.js";

const LOCK_PATIENCE_MS = 30_000;

/** False if another server answers. One that holds the lock but is silent is starting or stopping: wait for it. */
async function becomeTheServer(home: Home): Promise<boolean> {
  const deadline = performance.now() + LOCK_PATIENCE_MS;
  while (!tryLock(home.lock)) {
    const other = await connectSocket(home);
    other?.destroy();
    if (other) return false;
    if (performance.now() > deadline) throw new Error(`another process holds ${home.lock} but does not answer`);
    await sleep(20 + Math.random() * 20);
  }
  return true;
}

/** Loading synchronously takes a fifth less time. Node 22.0 to 22.11 cannot. */
const loadServer = async (): Promise<typeof import("./server.js")> =>
  process.features.require_module ? createRequire(import.meta.url)("./server.js") : import("./server.js");

async function start(): Promise<StartReport> {
  const home = findHome();
  try {
    ensurePrivateFolder(home.root);
    chmodSync(home.root, 0o700);
    if (!(await becomeTheServer(home))) return { started: false, warnings: [] };
    const { startServer } = await loadServer();
    return { started: true, warnings: await startServer(home) };
  } catch (error) {
    const failure = `The server could not start: ${messageOf(error)}`;
    const known = error instanceof OrcrError ? error : writeFault(home);
    return { error: errorBody(known ?? environmentError("server_start_failed", failure)) };
  }
}

const report = await start();
await new Promise((resolve) => process.send?.(report, undefined, undefined, resolve) ?? resolve(undefined));
if ("error" in report) process.exit(2);
if (!report.started) process.exit(0);
