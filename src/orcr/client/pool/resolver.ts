// Finds what a caller's targets mean, among this machine's agents and those of the pools that it has joined.

import { OrcrError } from "../../contract/errors.js";
import { hasWildcard, isOnlyUuid, isUuidPrefix, resolvePattern } from "../../contract/paths.js";
import type { LocalLink } from "../local-link.js";
import { byClaim, isHosted, notAmong } from "./membership.js";
import { Pool, type Pooled } from "./pool.js";
import { awaitedIn } from "./reported.js";
import { connect, type Temporal } from "./temporal.js";

const links = new WeakMap<LocalLink, { temporal?: Promise<Temporal>; pools: Map<string, Pool> }>();

/** One connection serves all of a client's pools, and is made only when one is needed. */
export async function openPool(client: LocalLink, name: string): Promise<Pool> {
  const link = links.get(client) ?? { pools: new Map<string, Pool>() };
  links.set(client, link);
  link.temporal ??= connect(client.env).catch((error) => {
    link.temporal = undefined;
    throw error;
  });
  const temporal = await link.temporal;
  const pool = link.pools.get(name) ?? new Pool(name, temporal);
  link.pools.set(name, pool);
  return pool;
}

export const orMissing = <Result>(work: Promise<Result>) =>
  work.catch((error) => {
    if (error instanceof OrcrError && error.code === "not_found") return undefined;
    throw error;
  });

export class PoolResolver {
  /** What could not be asked, where the call could do without. */
  readonly #warnings = new Set<string>();

  constructor(
    readonly client: LocalLink,
    private readonly names: string[],
    readonly scope: string,
    private readonly options: { quiet?: boolean } = {},
  ) {}

  /** Undefined unless the server says that this caller may use some pool. */
  static async of(client: LocalLink): Promise<PoolResolver | undefined> {
    const { pools, scope } = await client.callHere("pool.ls", {});
    return pools.length > 0 ? new PoolResolver(client, pools, scope) : undefined;
  }

  async inPools<Item>(work: (pool: Pool) => Promise<Item | Item[]>): Promise<Item[]> {
    const found = await Promise.all(this.names.map(async (name) => work(await openPool(this.client, name))));
    return found.flat() as Item[];
  }

  /** For `catch`: what this machine knows is still worth having when a pool or a worker is away. */
  readonly doWithout = (error: unknown): undefined => {
    if (!(error instanceof OrcrError && error.code === "environment_error")) throw error;
    this.warn(error.message);
  };

  warn(why: string): void {
    if (!this.options.quiet && !this.#warnings.has(why)) this.client.warn(`Pooled agents may be left out. ${why}`);
    this.#warnings.add(why);
  }

  /** For a result to carry. */
  get warned(): { warnings?: string[] } {
    return this.#warnings.size > 0 ? { warnings: [...this.#warnings] } : {};
  }

  /** The pooled agent that `text` means, or undefined if it means a local one or none. */
  async find(text: string): Promise<Pooled | undefined> {
    const local = (await orMissing(this.client.callHere("agent.get", { target: text })))?.agent;
    if (local?.uuid.startsWith(text.toLowerCase()) && isUuidPrefix(text)) return undefined;
    if (local && !isHosted(local) && local.status !== "ended") return undefined;
    const path = isOnlyUuid(text) ? undefined : resolvePattern(text, this.scope);
    const search = this.inPools(
      async (pool) =>
        (path && (await pool.at(path))) || (isUuidPrefix(text) && (await pool.withId(text.toLowerCase()))) || [],
    );
    const [found] = ((await (local ? search.catch(this.doWithout) : search)) ?? []).sort((a, b) =>
      byClaim(a.agent, b.agent),
    );
    const isOwn = found && local && notAmong([found.agent])(local) && byClaim(local, found.agent) < 0;
    return isOwn ? undefined : found;
  }

  /** Sorts targets and patterns into those for this machine's server and the pooled agents. */
  async split(texts: string[], purpose: "kill" | "wait"): Promise<{ here: string[]; pooled: Pooled[] }> {
    const here: string[] = [];
    const pooled = new Map<string, Pooled>();
    for (const text of texts) {
      if (!hasWildcard(text)) {
        const found = await this.find(text);
        if (found) pooled.set(found.agent.uuid, found);
        else here.push(text);
        continue;
      }
      const { agents } = await this.client.callHere(purpose === "wait" ? "pool.awaited" : "agent.ls", {
        pattern: text,
      });
      const pattern = resolvePattern(text, this.scope);
      const search = this.inPools((pool) =>
        purpose === "wait" ? awaitedIn(this.client.home, pool, pattern) : pool.active(pattern),
      );
      const found = await (agents.length > 0 ? search.catch(this.doWithout) : search);
      for (const { uuid } of agents.filter(notAmong(found?.map(({ agent }) => agent)))) here.push(uuid);
      for (const match of found?.reverse() ?? []) pooled.set(match.agent.uuid, match);
    }
    // With nobody matched, the server words the error.
    return { here: here.length + pooled.size > 0 ? here : texts, pooled: [...pooled.values()] };
  }
}
