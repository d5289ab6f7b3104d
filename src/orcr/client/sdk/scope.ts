import { AsyncLocalStorage } from "node:async_hooks";
import { OrcrError, stateConflict } from "../../contract/errors.js";
import type { Output } from "../../contract/index.js";
import { expandRandom, resolvePath } from "../../contract/paths.js";
import type { Client } from "../client.js";

export interface ScopeOptions {
  /**
   * If the function throws, end every active agent under the scope before the error goes on. If it throws because an
   * earlier run's agent holds a path, only its own agents end. Default: false.
   */
  killOnThrow?: boolean;
}

interface Scope {
  /** Relative to the caller's own scope, unless it starts with a slash. */
  path: string;
  outer: Scope | undefined;
  /** Its agents have been killed, so a branch that is still running may start no more. */
  closed: boolean;
  starting: Set<Promise<unknown>>;
  /** The UUIDs of the agents that it has started. */
  started: Set<string>;
}

function* outwards(scope: Scope | undefined) {
  for (let at = scope; at; at = at.outer) yield at;
}

async function killAll(client: Client): Promise<void> {
  try {
    await client.call("agent.kill", { targets: ["**"] });
  } catch {
    // An agent may kill only its own, and one that is not refuses the whole pattern.
    const { agents } = await client.call("agent.ls", { pattern: "**" });
    await Promise.allSettled(agents.map(({ uuid }) => client.call("agent.kill", { targets: [uuid] })));
  }
}

/** The scope that each piece of asynchronous code runs in. */
export class Scopes {
  readonly #current = new AsyncLocalStorage<Scope>();

  get path(): string | undefined {
    return this.#current.getStore()?.path;
  }

  async run<Result>(client: Client, text: string, work: () => Result, options: ScopeOptions = {}) {
    const outer = this.#current.getStore();
    const own = expandRandom(text);
    const path = outer && !own.startsWith("/") ? `${outer.path}/${own}` : own;
    resolvePath(path, "");
    const scope: Scope = { path, outer, closed: false, starting: new Set(), started: new Set() };
    return this.#current.run(scope, async (): Promise<Awaited<Result>> => {
      try {
        return await work();
      } catch (error) {
        if (!options.killOnThrow) throw error;
        scope.closed = true;
        await Promise.allSettled(scope.starting);
        const holder = error instanceof OrcrError && error.details.reason === "path_in_use" && `${error.details.uuid}`;
        // The scope is another run's, whose agents are not to blame.
        const isRerun = holder && !scope.started.has(holder);
        // There may be none to kill, and no failure here should hide the one that matters.
        await (isRerun ? client.call("agent.kill", { targets: [...scope.started] }) : killAll(client)).catch(() => {});
        throw error;
      }
    });
  }

  /** Starts an agent in such a way that a scope which fails meanwhile still kills it. */
  async admit<Result>(start: () => Promise<Result>): Promise<Result> {
    const scopes = [...outwards(this.#current.getStore())];
    const closed = scopes.find((scope) => scope.closed);
    if (closed)
      throw stateConflict("scope_closed", `The scope "${closed.path}" has failed, so it starts no more agents.`);
    const started = start().then((result) => {
      const { agent, reused } = result as Output<"agent.run">;
      if (!reused) for (const scope of scopes) scope.started.add(agent.uuid);
      return result;
    });
    for (const { starting } of scopes) starting.add(started);
    try {
      return await started;
    } finally {
      for (const { starting } of scopes) starting.delete(started);
    }
  }
}
