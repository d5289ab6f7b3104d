import { chmodSync, type FSWatcher, mkdirSync, watch, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import type { Server } from "node:net";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isRunning } from "../../system/processes.js";
import { attempt, entriesIn, entryAt, replaceFile } from "./disk.js";
import { openDoor } from "./door.js";
import { inspectGuards, lowerGuards, watchSettings } from "./guards.js";
import { endHolder, hasProcesses, holderOf } from "./holder.js";
import { writableRoots } from "./layout.js";
import { type AskHost, Network } from "./network.js";
import { stopWatching } from "./new-settings.js";
import { countCommands, groundworkFor, settleRepository, withdrawPlan, writePlan } from "./plan.js";
import {
  filesOf,
  HELD,
  loadPolicy,
  makePolicy,
  type Policy,
  type SandboxRequest,
  sandboxesIn,
  savePolicy,
} from "./policy.js";
import { runScript } from "./scripts.js";

/** How often the work of processes in the background is inspected. */
const PATROL_MS = 2000;

const refuseHost: AskHost = async () => ({ allow: false, reason: "Nobody can be asked about it." });

/** Sets a sandbox up on disk, and gives its folder. It starts no process. */
export function createSandbox(request: SandboxRequest): string {
  const policy = makePolicy(request);
  const files = filesOf(policy.dir);
  for (const folder of [files.tmp, files.door, files.running, dirname(files.held)])
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(files.empty, "");
  return save(policy);
}

function save(policy: Policy): string {
  replaceFile(filesOf(policy.dir).run, runScript(policy));
  savePolicy(policy);
  return policy.dir;
}

/** The changes hold from the next command on. */
export function amendSandbox(dir: string, changes: Partial<Omit<SandboxRequest, "id" | "env" | "folders">>): void {
  const policy = loadPolicy(dir);
  const amended = { ...policy, ...changes };
  if (JSON.stringify(amended) !== JSON.stringify(policy)) save(amended);
}

/** The real paths that commands can write, besides git's own. */
export const writableIn = (dir: string): string[] => [filesOf(dir).tmp, ...writableRoots(loadPolicy(dir))];

/** Serves the sandbox in `dir` from this process: its network, its way to orcr, and the tidying after each command. */
export class Sandbox {
  #policy: Policy;
  readonly #network: Network;
  #door: Server | undefined;
  #watcher: FSWatcher | undefined;
  #patrol: NodeJS.Timeout | undefined;
  #work: Promise<unknown> = Promise.resolve();
  #closed = false;
  /** Commands that were prepared for and have not yet been seen to end. */
  #expected = 0;

  constructor(
    readonly dir: string,
    askHost: AskHost = refuseHost,
  ) {
    this.#policy = loadPolicy(dir);
    this.#network = new Network(() => loadPolicy(dir), askHost);
  }

  /** Call it just before each command. */
  prepare(): Promise<void> {
    return this.#inTurn(async () => {
      this.#policy = loadPolicy(this.dir);
      const holder = await groundworkFor(this.#policy);
      await this.#serve();
      this.#expected++;
      writePlan(this.#policy, holder);
    });
  }

  /** Takes over from a process that served the sandbox before, for the commands that still run there. */
  resume(): Promise<void> {
    return this.#inTurn(async () => (this.#rest() ? undefined : this.#serve()));
  }

  /** Whether a command that was prepared for has not been seen to end. */
  get expectsCommand(): boolean {
    return this.#expected > 0;
  }

  /** Tidies up after commands that were killed or never started. Call it when no more are on their way. */
  settle(): void {
    // An approval may have ended the watch, and what still runs in the background can write.
    if (!this.#rest()) watchSettings(this.#policy);
  }

  /** For a whole program, whose commands never all end. A host that was refused may be asked about again. */
  beforeCall(): void {
    this.#network.forgetRefusals();
    if (!this.#closed) watchSettings(this.#policy);
  }

  /** For a whole program: puts right what a call could do in spite of the sandbox. */
  afterCall(): void {
    this.#rest();
    stopWatching(this.dir);
    settleRepository(this.#policy);
  }

  /** Stops serving, and leaves the sandbox and its commands as they are. */
  disconnect(): void {
    this.#closed = true;
    clearTimeout(this.#patrol);
    this.#watcher?.close();
    this.#door?.close();
    this.#network.close();
  }

  async remove(): Promise<void> {
    this.disconnect();
    await this.#work;
    this.disconnect();
    await removeSandbox(this.dir);
  }

  #inTurn(step: () => Promise<void>): Promise<void> {
    const done = this.#work.then(() => (this.#closed ? Promise.reject(new Error("The sandbox is closed.")) : step()));
    this.#work = done.catch(() => {});
    return done;
  }

  async #serve(): Promise<void> {
    const { dir, mode, digests } = this.#policy;
    // The next command, or the sandbox's removal, makes up for a failure here.
    this.#watcher ??= watch(filesOf(dir).running, { persistent: false }, () => attempt(() => this.#noticeEnds())).on(
      "error",
      () => {},
    );
    if (mode === "bypass") return;
    if (digests.ORCR_TOKEN) this.#door ??= await openDoor(() => this.#policy);
    const holder = holderOf(dir);
    if (holder || process.platform !== "linux") await this.#network.open(holder);
  }

  #noticeEnds(): void {
    const { ended } = countCommands(this.dir);
    if (ended === 0) return;
    this.#expected -= ended;
    if (this.#expected > 0) inspectGuards(this.#policy);
    else this.#rest();
  }

  /** Says whether nothing runs any more. */
  #rest(): boolean {
    this.#expected = 0;
    clearTimeout(this.#patrol);
    if (this.#closed) return true;
    const isOver = withdrawPlan(this.#policy);
    if (isOver) this.#network.forgetRefusals();
    // A whole program never ends, and is inspected after each of its calls.
    else if (!this.#policy.state) this.#patrol = setTimeout(() => attempt(() => this.#lookIn()), PATROL_MS).unref();
    return isOver;
  }

  /** Nothing tells of what a process in the background writes, or of its end. */
  #lookIn(): void {
    this.#patrol?.refresh();
    if (this.#expected > 0) return;
    if (hasProcesses(this.dir)) inspectGuards(this.#policy);
    else this.#rest();
  }
}

/** A command may have taken away our right to empty a folder. */
function unlock(folder: string): void {
  attempt(() => chmodSync(folder, 0o700));
  for (const entry of entriesIn(folder)) if (entry.isDirectory()) unlock(join(folder, entry.name));
}

/** Ends all that runs in a sandbox, tidies up after it and deletes it. It is safe at any stage, and more than once. */
export async function removeSandbox(dir: string): Promise<void> {
  const ending = endHolder(dir);
  for (let waited = 0; ending.some(isRunning) && waited < 5000; waited += 2) await sleep(2);
  attempt(() => inspectGuards(loadPolicy(dir)));
  attempt(() => settleRepository(loadPolicy(dir)));
  lowerGuards(dir);
  for (const folder of [filesOf(dir).tmp, filesOf(dir).stash]) unlock(folder);
  await rm(dir, { recursive: true, force: true, maxRetries: 3 });
}

/** Removes the sandboxes in orcr's `home` whose agent has gone. */
export async function removeAbandonedSandboxes(home: string): Promise<void> {
  for (const { name } of entriesIn(sandboxesIn(home))) {
    const dir = join(sandboxesIn(home), name);
    const lifetime = attempt(() => loadPolicy(dir).lifetime);
    if (name !== HELD && !(lifetime && entryAt(lifetime))) await removeSandbox(dir);
  }
}
