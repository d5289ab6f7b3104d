import { type ChildProcess, spawn } from "node:child_process";
import { mkdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { Config } from "../config/schema.js";
import { readEnv } from "../fleet/env-files.js";
import { mintToken } from "../server/tokens.js";
import { identify } from "../terminals/processes.js";
import type { Book } from "./book.js";
import { begin } from "./changes.js";
import type { Orders } from "./keeper.js";
import { type LoopRecord, loopDataDir, loopEnvFile, pathOf, type RunRecord, runFolder } from "./record.js";

const KEEPER = fileURLToPath(new URL("./keeper.js", import.meta.url));

/** The variable by which a run's processes are found, even those that have left its tree. */
export const RUN_MARK = "ORCR_RUN";
export const markOf = ({ loop, id }: RunRecord) => `${loop}.${id}`;

/** Starts a pending run. Its keeper does nothing until the run is stored as running and the orders follow. */
export function launch(book: Book, loop: LoopRecord, run: RunRecord, logs: Config["logs"]): ChildProcess {
  const { home } = book;
  const { token, tokenHash } = mintToken(home, run.id);
  const [folder, dataDir] = [runFolder(home, run), loopDataDir(home, loop.name)];
  const env = {
    ...readEnv(loopEnvFile(home, loop.uuid)),
    PWD: loop.cwd,
    ORCR_HOME: home.root,
    ORCR_ID: run.id,
    ORCR_PATH: pathOf(run),
    ORCR_TOKEN: token,
    ORCR_LOOP_DATA_DIR: dataDir,
    [RUN_MARK]: markOf(run),
  };
  for (const path of [folder, dataDir]) mkdirSync(path, { recursive: true, mode: 0o700 });
  const child = spawn(process.execPath, ["--max-semi-space-size=1", KEEPER, folder], {
    cwd: home.root,
    // The token tells the server whose its descendants are, even those that drop their own.
    env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ""}`, ORCR_TOKEN: token },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  // A keeper that fails leaves no outcome, and the run ends on that.
  child.on("error", () => {});
  child.stdin?.on("error", () => {});
  try {
    const keeper = child.pid === undefined ? undefined : identify(child.pid);
    if (!keeper) throw new Error("no process could be started for it");
    begin(book, run, { keeper, tokenHash }, Date.now());
    child.stdin.write(JSON.stringify({ argv: loop.argv, cwd: loop.cwd, env, logs } satisfies Orders));
  } finally {
    child.stdin?.end();
  }
  return child;
}
