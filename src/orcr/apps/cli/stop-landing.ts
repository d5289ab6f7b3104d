// The server does the landing, so Ctrl-C has to be passed on to it.

import type { Client } from "../../client/client.js";
import { messageOf } from "../../contract/errors.js";
import { sleep } from "../../system/timers.js";
import { note } from "./output.js";

const AGAIN_MS = 200;

function die(words: string): void {
  note(words);
  // The signal tells a shell's loop to stop too.
  process.removeAllListeners("SIGINT").kill(process.pid, "SIGINT");
}

/** Waits for a landing. Ctrl-C stops it, unless the branch has begun to move, and a second one only stops the wait. */
export async function stoppable<Result>(client: Client, target: string, landing: Promise<Result>): Promise<Result> {
  let isOver = false;
  let isInterrupted = false;
  async function stop() {
    // The request to land may not have reached its turn on the server yet.
    while (!isOver && !(await client.call("worktree.stopLanding", { target })).found) await sleep(AGAIN_MS);
  }
  function onInterrupt() {
    if (isInterrupted) die("The landing may still go through. See: orcr report");
    isInterrupted = true;
    note("Stopping the landing…");
    stop().catch((error) => die(`The landing could not be stopped, and may carry on: ${messageOf(error)}`));
  }
  process.on("SIGINT", onInterrupt);
  try {
    const result = await landing;
    if (isInterrupted) {
      note("It was too late to stop.");
      process.exitCode = 130;
    }
    return result;
  } catch (error) {
    if (isInterrupted) die(messageOf(error));
    throw error;
  } finally {
    isOver = true;
    process.off("SIGINT", onInterrupt);
  }
}
