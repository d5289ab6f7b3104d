// What it means for a call that a home has joined a pool.

import { existsSync, readFileSync } from "node:fs";
import { POOL_CALLER } from "../../contract/caller.js";
import { invalidRequest } from "../../contract/errors.js";
import type { Agent } from "../../contract/schemas/agent.js";
import type { Home } from "../../system/home.js";
import type { Labels } from "./wire.js";

/** Whether a local agent is this machine's share of some pool's work. */
export const isHosted = ({ parent_id }: Agent) => parent_id?.startsWith(POOL_CALLER) === true;

/** What pools call this home, if it has been a worker. Its own server knows all that it could say as one. */
export const ownWorker = (home: Home) =>
  existsSync(home.workerId) ? readFileSync(home.workerId, "utf8").trim() : undefined;

/** Tells the local agents that `pooled` does not stand for: the machine's own, and those resumed after a pool's use. */
export function notAmong(pooled: Agent[] | undefined): (local: Agent) => boolean {
  const active = new Set(pooled?.filter(({ status }) => status !== "ended").map(({ path }) => path));
  return (local) => !pooled || !isHosted(local) || (local.status !== "ended" && !active.has(local.path));
}

/** Of the agents at one path, an active one comes before an ended one, and then the newer first. */
export const byClaim = (a: Agent, b: Agent) =>
  Number(a.status === "ended") - Number(b.status === "ended") || b.created_at.localeCompare(a.created_at);

export function parseLabels(texts: string[] | undefined): Labels | undefined {
  const pairs = texts?.map((text) => {
    const [, key, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
    if (key === undefined || value === undefined)
      throw invalidRequest(`A label is KEY=VALUE, not ${JSON.stringify(text)}.`);
    return [key, value] as const;
  });
  const twice = pairs?.find(([key, value]) => pairs.some(([other, its]) => other === key && its !== value));
  if (twice) throw invalidRequest(`The label "${twice[0]}" has two values.`);
  return pairs && Object.fromEntries(pairs);
}
