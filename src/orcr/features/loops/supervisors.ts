// A supervisor takes longer to start than most programs, so that of a scheduled run is started ahead of its time.
import { type ChildProcess, spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import type { Home } from "../../system/home.js";
import { mintToken } from "../../system/tokens.js";
import { newRunId } from "./changes.js";
import { nextToStart } from "./decide.js";
import { type RunRecord, runFolder } from "./record.js";
import type { LoopRepository } from "./repository.js";

const SUPERVISOR = fileURLToPath(new URL("./supervisor-process.js", import.meta.url));
export const LEAD_MS = 10_000;
/** Each is a Node.js process. */
const MAX_SPARES = 64;

export interface RunSupervisor {
  child: ChildProcess;
  token: string;
  tokenHash: string;
}

/** It does nothing until its orders come, and its token is worth nothing until the run is stored with it. */
export function startSupervisor(home: Home, run: Pick<RunRecord, "loop" | "id">): RunSupervisor {
  const minted = mintToken(home, run.id);
  const child = spawn(process.execPath, ["--max-semi-space-size=1", SUPERVISOR, runFolder(home, run)], {
    cwd: home.root,
    // The token tells the server whose its descendants are, even those that drop their own.
    env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ""}`, ORCR_TOKEN: minted.token },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  // A supervisor that fails leaves no outcome, and the run ends on that.
  child.on("error", () => {});
  child.stdin?.on("error", () => {});
  return { child, ...minted };
}

/** The supervisors that wait for a fire. Each ends by itself if the server does. */
export class SpareSupervisors {
  readonly #byLoop = new Map<string, RunSupervisor & { id: string; name: string; due: number }>();

  constructor(private readonly repository: LoopRepository) {}

  /** The id that the loop's next scheduled run needs, to have the supervisor that waits. */
  runId(loop: string): string | undefined {
    return this.#byLoop.get(loop)?.id;
  }

  take(run: RunRecord): RunSupervisor | undefined {
    const spare = this.#byLoop.get(run.loop);
    if (spare?.id !== run.id) return undefined;
    this.#byLoop.delete(run.loop);
    return spare.child.exitCode === null && spare.child.signalCode === null ? spare : undefined;
  }

  /** Ends the supervisors that no run will need, and starts one for a loop that is about to fire. True if it did. */
  review(now: number): boolean {
    const { repository } = this;
    for (const [uuid, { id, name, due, child }] of this.#byLoop) {
      const loop = repository.liveNamed(name);
      const isDue = loop?.status === "active" && loop.nextFireAt === due && due - now <= LEAD_MS;
      if (loop?.uuid === uuid && (isDue || nextToStart(loop, repository.openRuns(uuid))?.id === id)) continue;
      child.kill("SIGKILL");
      this.#byLoop.delete(uuid);
    }
    if (this.#byLoop.size >= MAX_SPARES) return false;
    for (const { uuid, name, status, nextFireAt: due } of repository.live()) {
      if (status !== "active" || due === undefined || due - now > LEAD_MS || this.#byLoop.has(uuid)) continue;
      const id = newRunId(repository);
      this.#byLoop.set(uuid, { ...startSupervisor(repository.home, { loop: uuid, id }), id, name, due });
      return true;
    }
    return false;
  }
}
