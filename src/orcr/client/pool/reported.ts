// Which of a pool's bad endings this home has heard of. Each home hears of each once, whoever else has waited.

import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { endedBadly } from "../../contract/agent.js";
import type { WaitTarget } from "../../contract/schemas/agent.js";
import { type Home, reportedFile } from "../../system/home.js";
import type { LocalLink } from "../local-link.js";
import { waitHere } from "../wait-here.js";
import { byClaim } from "./membership.js";
import type { Pool, Pooled } from "./pool.js";

function reportedIn(home: Home, pool: string): Set<string> {
  const file = reportedFile(home, pool);
  return new Set(existsSync(file) ? readFileSync(file, "utf8").split("\n") : []);
}

/** The active agents that match, and the bad endings that no wait has reported and no newer agent has replaced. */
export async function awaitedIn(home: Home, pool: Pool, pattern: string): Promise<Pooled[]> {
  const latest = new Map<string, Pooled>();
  for (const found of (await pool.all(pattern)).sort((a, b) => byClaim(a.agent, b.agent)))
    if (!latest.has(found.agent.path)) latest.set(found.agent.path, found);
  const reported = reportedIn(home, pool.name);
  return [...latest.values()].filter(
    ({ agent }) => agent.status !== "ended" || (endedBadly(agent) && !reported.has(agent.uuid)),
  );
}

export async function markReported(client: LocalLink, targets: WaitTarget[]): Promise<void> {
  for (const { pool, uuid, exit_reason, ok, error } of targets) {
    if (pool && endedBadly({ exit_reason, error })) appendFileSync(reportedFile(client.home, pool), `${uuid}\n`);
    // The server hears of its own by a wait, which ends at once. One that was pruned meanwhile needs none.
    else if (!pool && exit_reason && !ok) await waitHere(client, [uuid], { timeout: "1s" }).catch(() => {});
  }
}
