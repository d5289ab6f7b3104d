import { Client } from "../../client/client.js";
import type { Input, Method, Output } from "../../contract/index.js";
import type { Env } from "../../contract/protocol.js";

/** Speaks to this machine's server as the pool, which has only the rights that the machine's owner gives it. */
export class HostClient extends Client {
  #key: string | undefined;

  constructor(
    env: Env,
    private readonly pool: { name: string; folder: string },
  ) {
    // The pool's credentials would let an agent go round its bounds.
    super({
      env: Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith("TEMPORAL_"))),
      local: true,
    });
  }

  override frame<M extends Method>(method: M, params: Input<M>) {
    const frame = super.frame(method, params);
    return { ...frame, pool: this.pool, key: this.#key ?? frame.key };
  }

  /** A call that has its effect once, however often it is made with this key. */
  once<M extends Method>(key: string, method: M, params: Input<M>): Promise<Output<M>> {
    this.#key = key;
    const result = this.callHere(method, params);
    this.#key = undefined;
    return result;
  }
}
