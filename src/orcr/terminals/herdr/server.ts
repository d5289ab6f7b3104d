import { spawn } from "node:child_process";
import { closeSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sleep } from "../../system/timers.js";
import { TerminalError } from "../terminal.js";
import type { HerdrCommand } from "./command.js";
import { folderOf, type HerdrSession, socketOf } from "./ownership.js";
import { callHerdr, NotRunning } from "./wire.js";

const START_TIMEOUT_MS = 20_000;

// Left to itself, a restarted herdr would resume agents without their environment or their permission hooks.
const CONFIG = `[session]
resume_agents_on_restore = false

[server]
headless_cols = 190
headless_rows = 52

[update]
version_check = false
manifest_check = false
`;

async function answers(session: HerdrSession): Promise<boolean> {
  try {
    await callHerdr(socketOf(session), "ping", {});
    return true;
  } catch (error) {
    if (error instanceof NotRunning) return false;
    throw error;
  }
}

/** Starts the server of an owned session unless it runs. Says whether it had to. */
export async function ensureServer(herdr: HerdrCommand, session: HerdrSession): Promise<boolean> {
  if (await answers(session)) return false;
  const [config, errors] = [join(folderOf(session), "orcr-config.toml"), join(folderOf(session), "orcr-start.log")];
  writeFileSync(config, CONFIG);
  const stderr = openSync(errors, "w", 0o600);
  const server = spawn(herdr.bin, ["--session", session.name, "server"], {
    cwd: "/",
    env: { ...herdr.env, HERDR_CONFIG_PATH: config },
    detached: true,
    stdio: ["ignore", "ignore", stderr],
  });
  closeSync(stderr);
  let deadline = performance.now() + START_TIMEOUT_MS;
  // It also exits when another has just begun to serve the session, so it is asked once more.
  const giveUp = () => (deadline = 0);
  server.on("error", giveUp).on("exit", giveUp).unref();
  for (let last = false; !last; await sleep(20)) {
    last = performance.now() > deadline;
    if (await answers(session)) return true;
  }
  server.kill();
  const said = readFileSync(errors, "utf8").trim().slice(-500) || "it gave no reason";
  throw new TerminalError("herdr_unreachable", `The herdr session "${session.name}" did not start: ${said}`);
}
