import { setTimeout as pause } from "node:timers/promises";
import { GOOD_REASONS } from "../../contract/agent.js";
import { parseDuration } from "../../contract/duration.js";
import type { Agent, WaitResult, WaitTarget } from "../../contract/schemas/agent.js";
import { runAt } from "../../system/timers.js";
import type { LocalLink } from "../local-link.js";
import type { WaitOptions } from "../wait-here.js";
import { waitHere } from "../wait-here.js";
import { hasEnded } from "./agents.js";
import { type Calls, callWorker } from "./call.js";
import { type Pooled, seenAs } from "./pool.js";
import { markReported } from "./reported.js";
import { PoolResolver } from "./resolver.js";
import { hasCause } from "./temporal.js";

const RETRY_MS = 1000;
const LAST_LOOK_MS = 3000;
/** An agent that ends by itself within this time costs no call to its worker. */
const HEAD_START_MS = 2000;
/** Longer than a worker holds a `settle` call. */
const SETTLE = { withinMs: 90_000 };

const targetOf = (agent: Agent, reason: string): WaitTarget => ({
  ...agent,
  reason,
  ok: GOOD_REASONS.includes(reason) && agent.error === null,
});
const isOutage = (error: unknown) => hasCause(error, "temporal_unreachable") || hasCause(error, "worker_unreachable");

/** Asks the worker until the agent is idle or blocked. Undefined if it has ended, which Temporal has the last word on. */
async function settleOnWorker(pooled: Pooled, signal: AbortSignal, see: (agent: Agent) => void) {
  const { pool, worker = "", localId: target = "" } = pooled;
  if (pooled.agent.gc === "immediate") await pause(HEAD_START_MS, undefined, { signal });
  for (let approvalId: string | null = null; ; ) {
    try {
      const params: Calls["settle"]["input"] = { target, approvalId };
      const { settled, agent } = await callWorker(pool, worker, "settle", params, {
        ...SETTLE,
        signal,
      });
      if (settled) return settled.exit_reason ? undefined : seenAs(pooled, settled);
      if (agent) see(seenAs(pooled, agent));
      approvalId = agent?.approval_id ?? null;
    } catch (error) {
      if (!isOutage(error)) throw error;
      await pause(RETRY_MS, undefined, { signal });
    }
  }
}

/** Follows the agent from worker to worker, through outages, until it settles. */
function settle(found: Pooled, signal: AbortSignal, see: (agent: Agent) => void, warn: (text: string) => void) {
  const done = new AbortController();
  const open = AbortSignal.any([signal, done.signal]);
  let asking: { localId?: string; stop?: AbortController } = {};
  let warned = false;

  async function follow(resolve: (target: WaitTarget) => void, reject: (error: unknown) => void): Promise<void> {
    try {
      for await (const now of found.pool.changes(found, open)) {
        if (hasEnded(now)) return resolve(targetOf(now.agent, now.agent.exit_reason ?? "lost"));
        if (asking.stop && now.localId === asking.localId) continue;
        see(now.agent);
        asking.stop?.abort();
        const stop = new AbortController();
        asking = { localId: now.localId, stop };
        if (!now.localId) continue;
        settleOnWorker(now, AbortSignal.any([open, stop.signal]), see).then(
          (target) => target && resolve(target),
          (error) => stop.signal.aborted || reject(error),
        );
      }
    } catch (error) {
      if (!hasCause(error, "temporal_unreachable")) throw error;
      if (!warned) warn(`Still waiting. ${error.message}`);
      warned = true;
      await pause(RETRY_MS, undefined, { signal: open });
      follow(resolve, reject).catch(reject);
    }
  }

  return new Promise<WaitTarget>((resolve, reject) => void follow(resolve, reject).catch(reject)).finally(() =>
    done.abort(),
  );
}

/** Time is up. A short timeout can pass before the first answer from a worker, so this asks once more. */
async function lastLook({ pool, agent: { path, uuid } }: Pooled): Promise<WaitTarget> {
  const now = await pool.at(path, uuid);
  if (!now) throw new Error(`Temporal no longer knows ${path}.`);
  if (!now.worker || !now.localId || hasEnded(now)) return targetOf(now.agent, now.agent.exit_reason ?? "wait_timeout");
  const signal = AbortSignal.timeout(LAST_LOOK_MS);
  const params = { target: now.localId, approvalId: null, timeout: "1ms" };
  const { settled, agent = now.agent } = await callWorker(pool, now.worker, "settle", params, { signal });
  return seenAs(now, settled ?? targetOf(agent, "wait_timeout"));
}

/** As a local wait, except that each pooled agent counts as settled from the first moment that it is. */
export async function waitAnywhere(client: LocalLink, patterns: string[], options: WaitOptions): Promise<WaitResult> {
  const timeoutMs = options.timeout === undefined ? undefined : parseDuration(options.timeout, "The timeout");
  const { here, pooled } = (await (await PoolResolver.of(client))?.split(patterns, "wait")) ?? {
    here: patterns,
    pooled: [],
  };
  if (pooled.length === 0) return waitHere(client, here, options);

  const [late, over] = [new AbortController(), new AbortController()];
  const cancelTimer = timeoutMs === undefined ? undefined : runAt(Date.now() + timeoutMs, () => late.abort());
  const signal = AbortSignal.any([over.signal, ...(options.signal ? [options.signal] : [])]);
  let left = pooled.length;

  async function waitFor(found: Pooled): Promise<WaitTarget> {
    let last = found.agent;
    const see = (agent: Agent) => {
      last = agent;
      options.onProgress?.(agent, left);
    };
    try {
      if (hasEnded(found)) return targetOf(last, last.exit_reason ?? "lost");
      return await settle(found, AbortSignal.any([signal, late.signal]), see, (text) => client.warn(text));
    } catch (error) {
      signal.throwIfAborted();
      if (late.signal.aborted) return await lastLook(found).catch(() => targetOf(last, "wait_timeout"));
      throw error;
    } finally {
      left--;
    }
  }

  try {
    // The pooled part may yet run out of time, and the wait that is then made again must not end well.
    const peeking = here.length > 0 ? waitHere(client, here, { ...options, signal, peek: true }) : undefined;
    const [{ targets: local = [] } = {}, ...remote] = await Promise.all([peeking, ...pooled.map(waitFor)]);
    const targets = [...local, ...remote];
    const timed_out = targets.some(({ reason }) => reason === "wait_timeout");
    if (!timed_out && !options.peek) await markReported(client, targets);
    return { targets, all_ok: targets.every(({ ok }) => ok), timed_out };
  } finally {
    cancelTimer?.();
    over.abort();
  }
}
