import { type ChildProcess, spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import { type ErrorBody, environmentError, OrcrError } from "../contract/errors.js";
import type { Env } from "../contract/protocol.js";
import type { Home } from "../system/home.js";
import { withoutMarkers } from "../system/markers.js";

export type StartReport = { started: boolean; warnings: string[] } | { error: ErrorBody };

const MAIN = fileURLToPath(new URL("./main.js", import.meta.url));

const FOREGROUND = "--foreground";
/** The status with which a server in the foreground asks to be started again. */
export const RESTART_CODE = 75;

/** The server's process died without a word: killed, most likely. Another try may work. */
export class DiedStarting extends OrcrError {
  constructor(home: Home, how: string) {
    const { code, message, details } = environmentError(
      "server_start_failed",
      `The server ended while starting (${how}). See ${home.serverLog}, or run: orcr server start --foreground`,
    );
    super(code, message, details);
  }
}

/** Starts a server's process, and resolves when it, or another that won the race, is listening. */
export function spawnServer(home: Home, env: Env, { foreground = false } = {}) {
  const output = foreground ? "inherit" : "ignore";
  // A small young generation keeps the resident size flat through bursts of work.
  const child = spawn(process.execPath, ["--max-semi-space-size=4", MAIN, ...(foreground ? [FOREGROUND] : [])], {
    cwd: home.root,
    env: { ...withoutMarkers(env), ORCR_HOME: home.root },
    detached: !foreground,
    stdio: ["ignore", output, output, "ipc"],
  });
  return new Promise<{ child: ChildProcess; started: boolean; warnings: string[] }>((resolve, reject) => {
    child.once("error", (error) => reject(new DiedStarting(home, error.message)));
    child.once("close", (code, signal) => reject(new DiedStarting(home, signal ?? `exit code ${code}`)));
    child.once("message", (report: StartReport) => {
      if (child.connected) child.disconnect();
      if (!foreground) child.unref();
      if ("error" in report) reject(OrcrError.from(report.error));
      else resolve({ child, ...report });
    });
  });
}

/** For a server that is about to exit: has another take its place, which waits for the lock. */
export function handOver(home: Home): void {
  if (process.argv.includes(FOREGROUND)) process.exit(RESTART_CODE);
  spawnServer(home, process.env).catch(() => {});
}
