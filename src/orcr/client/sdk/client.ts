import { resolve } from "node:path";
import type { Input, Method, Output } from "../../contract/index.js";
import { Client } from "../client.js";
import type { ClientOptions } from "../local-link.js";
import type { Scopes } from "./scope.js";

/** A client for a program, which has a working folder and may be inside a scope. */
export class ScriptClient extends Client {
  constructor(
    options: ClientOptions,
    private readonly scopes: Scopes,
  ) {
    super({ ...options, scope: () => scopes.path });
  }

  override call<M extends Method>(method: M, params: Input<M>): Promise<Output<M>> {
    if (!["agent.run", "loop.create", "task.add"].includes(method)) return super.call(method, params);
    const { cwd = ".", pool } = params as { cwd?: string; pool?: string };
    const send = () => super.call(method, pool === undefined ? { ...params, cwd: resolve(cwd) } : params);
    return method === "agent.run" ? this.scopes.admit(send) : send();
  }
}
