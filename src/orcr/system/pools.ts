// Which pools a home has joined. Every client loads this, so it is light.
import type { Home } from "./home.js";

const { existsSync, readdirSync } = process.getBuiltinModule("node:fs");

export const POOL_CALLER = "pool:";

/** It holds one empty file for each pool. */
export const poolsFolder = (home: Home) => `${home.root}/pools`;

export const poolsOf = (home: Home): string[] =>
  existsSync(poolsFolder(home)) ? readdirSync(poolsFolder(home)).filter((name) => /^[a-z0-9_-]+$/.test(name)) : [];

/** It names the home to its pools, once it has run a worker. */
export const workerIdFile = (home: Home) => `${home.root}/worker-id`;

/** The caller that a worker's server knows a pool as. */
export const poolCallerId = (pool: string) => POOL_CALLER + pool;
