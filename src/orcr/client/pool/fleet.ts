import { NO_POOLS, type PooledFleet } from "../../contract/console.js";
import type { Client } from "../client.js";

/** The pools' part of a live view. `allowed` asks the server which pools this caller may see. */
export async function readPools(client: Client, allowed: () => Promise<{ pools: string[] }>): Promise<PooledFleet> {
  const pools = client.seesPools ? (await allowed()).pools : [];
  return pools.length > 0 ? (await import("./listings.js")).pooledFleet(client, pools) : NO_POOLS;
}
