import type { Input, Method, Output } from "../contract/index.js";
import { TRAITS } from "../contract/traits.js";
import { poolsOf } from "../system/home.js";
import { LocalLink } from "./local-link.js";
/** Calls a method wherever its agent is: on this machine's server, or in a pool that the home has joined. */
export class Client extends LocalLink {
  /** Whether this home has joined a pool that calls should reach. A model's calls never do. */
  get seesPools(): boolean {
    return !this.options.local && !this.options.surface && poolsOf(this.home).length > 0;
  }

  async call<M extends Method>(method: M, params: Input<M>): Promise<Output<M>> {
    const { pool, labels, retry } = method === "agent.run" ? (params as Input<"agent.run">) : {};
    const isPooled = (pool ?? labels ?? retry) !== undefined || (TRAITS[method]?.pooled && this.seesPools);
    if (!isPooled) return this.callHere(method, params);
    return (await import("./pool/route.js")).route(this, method, params as object) as Promise<Output<M>>;
  }
}
