import { realpathSync, rmdirSync, rmSync } from "node:fs";
import { dirname, relative } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import { messageOf } from "../../contract/errors.js";
import type { Home } from "../../system/home.js";
import { agentDataDir } from "../../system/home.js";
import type { EventLog } from "../../system/store/events.js";
import type { Store } from "../../system/store/store.js";
import type { Agents } from "../agents/agents.js";
import type { AgentRecord } from "../agents/record.js";
import type { Loops } from "../loops/loops.js";
import { loopDataDir, loopFolder, runFolder } from "../loops/record.js";

export interface PruneDependencies {
  home: Home;
  store: Store;
  events: EventLog;
  agents: Pick<Agents, "roster" | "extensions" | "turns">;
  loops: Pick<Loops, "repository">;
}

const KEPT_SHOWN = 1000;

const removeTree = (folder: string) => rmSync(folder, { recursive: true, force: true });

/** Removes `folder` and those above it, up to `data`, for as long as they are empty and no live loop's. */
function removeEmpty({ home, loops }: PruneDependencies, folder: string): void {
  try {
    for (let at = folder; at.startsWith(`${home.data}/`); at = dirname(at)) {
      if (loops.repository.liveNamed(relative(home.data, at))) return;
      rmdirSync(at);
    }
  } catch {
    // It holds something.
  }
}

/** Collects the agents and runs that something which stays descends from, or works in the data folder of. */
class Needed {
  readonly ids = new Set<string>();

  constructor(private readonly dependencies: PruneDependencies) {}

  add({ cwd, parent }: { cwd: string; parent?: { id: string } }): void {
    const { agents, home } = this.dependencies;
    // A data folder is named after its agent's UUID.
    if (cwd.startsWith(realpathSync(home.data))) for (const segment of cwd.split("/")) this.ids.add(segment);
    for (let id = parent?.id; id !== undefined; id = agents.roster.find(id)?.parent?.id) this.ids.add(id);
  }

  addLive(): void {
    const { agents, loops } = this.dependencies;
    for (const agent of agents.roster.active()) this.add(agent);
    const running = loops.repository.openRuns().map((run) => loops.repository.loop(run.loop));
    for (const { cwd, creator } of [...loops.repository.live(), ...running]) this.add({ cwd, parent: creator });
  }
}

/** Removes one agent, or says why it stays. */
async function pruneAgent(
  dependencies: PruneDependencies,
  agent: AgentRecord,
  dryRun: boolean,
): Promise<string | undefined> {
  const { agents, store } = dependencies;
  for (const extension of agents.extensions) {
    const reason = await extension.pruning?.(agent, { dryRun });
    if (reason) return reason;
  }
  if (dryRun) return undefined;
  if (agents.roster.find(agent.uuid)?.released === false) return "it has been resumed";
  // Not the folder on record: in a copy of a home, that is the original's.
  const dataDir = agentDataDir(dependencies.home, agent);
  // Files first: should this be cut short, the next prune finds the rest by its row.
  removeTree(dataDir);
  removeEmpty(dependencies, dirname(dataDir));
  store.transaction(() => {
    store.run("DELETE FROM turns WHERE agent = ?", agent.uuid);
    agents.roster.table.remove(agent);
  });
  return undefined;
}

async function pruneAgents(dependencies: PruneDependencies, before: number, dryRun: boolean, needed: Needed) {
  const kept: { uuid: string; path: string; reason: string }[] = [];
  const gone: string[] = [];
  // Newest first, so that a child that stays is known before its parent comes up.
  for (const { uuid } of dependencies.store.all<{ uuid: string }>("SELECT uuid FROM agents ORDER BY id DESC")) {
    await breathe();
    const agent = dependencies.agents.roster.find(uuid);
    if (!agent) continue;
    const due = agent.released && agent.statusAt < before;
    const reason = needed.ids.has(uuid)
      ? "an agent or loop that stays descends from it, or works in its data folder"
      : due && (await pruneAgent(dependencies, agent, dryRun).catch(messageOf));
    if (due && !reason) gone.push(uuid);
    else needed.add(agent);
    if (due && reason && kept.length < KEPT_SHOWN) kept.push({ uuid, path: agent.path, reason });
  }
  if (!dryRun) dependencies.events.forget(gone);
  return { agents: gone.length, kept };
}

async function pruneLoops(dependencies: PruneDependencies, before: number, dryRun: boolean, needed: Needed) {
  const { home, store } = dependencies;
  const { repository } = dependencies.loops;
  const gone = new Set<string>();
  for (const { id } of store.all<{ id: string }>("SELECT id FROM runs WHERE ended_at < ?", before)) {
    await breathe();
    const run = repository.run(id);
    if (!run || needed.ids.has(id)) continue;
    gone.add(id);
    if (dryRun) continue;
    removeTree(runFolder(home, run));
    repository.table.removeRun(run);
  }
  const loops = repository.table
    .loops("ended_at < ?", before)
    .filter(({ uuid }) => repository.table.runs("loop = ?", uuid).every(({ id }) => gone.has(id)));
  for (const { uuid, name } of dryRun ? [] : loops) {
    removeTree(loopFolder(home, uuid));
    // What its runs saved there is the user's work, and later loops of that name share the folder.
    removeEmpty(dependencies, loopDataDir(home, name));
    repository.table.removeLoop(uuid);
  }
  if (!dryRun) dependencies.events.forget([...gone, ...loops.map(({ uuid }) => uuid)]);
  return { runs: gone.size, loops: loops.length };
}

/** Deletes the agents, runs and loops that ended before `before`, and that nothing needs any more. */
export async function prune(dependencies: PruneDependencies, before: number, dryRun: boolean) {
  const needed = new Needed(dependencies);
  needed.addLive();
  const unlisten = dependencies.events.listen((event) => {
    if (event.type === "agent.created") needed.add(dependencies.agents.roster.get(event.uuid));
    if (event.type === "loop.created") needed.addLive();
  });
  try {
    const agents = await pruneAgents(dependencies, before, dryRun, needed);
    return { ...agents, ...(await pruneLoops(dependencies, before, dryRun, needed)) };
  } finally {
    unlisten();
  }
}
