import type { OrcrEvent } from "../../contract/events.js";
import type { Input, Output } from "../../contract/index.js";
import type { Env } from "../../contract/protocol.js";
import type { Snapshot, WaitResult } from "../../contract/schemas/agent.js";
import type { LogLine } from "../../contract/schemas/loop.js";
import type { TaskWaitResult } from "../../contract/schemas/task.js";
import { Client } from "../client.js";
import { followLoop } from "../loop-logs.js";
import { watch } from "../subscribe.js";
import { wait } from "../wait.js";
import type { TaskWaitOptions, WaitOptions } from "../wait-here.js";
import { waitForTasks } from "../wait-here.js";
import { localZone } from "../zone.js";
import { type Ask, type AskParams, ask } from "./ask.js";
import { ScriptClient } from "./client.js";
import { withErrorClasses } from "./errors.js";
import { type AgentHandle, handleOf } from "./handle.js";
import { localMethods } from "./local.js";
import { withMethods } from "./methods.js";
import { type ScopeOptions, Scopes } from "./scope.js";

export interface OrcrOptions {
  /** The orcr home to use. Default: `ORCR_HOME`, else `~/.orcr`. */
  home?: string;
  /** Says who the caller is, and is what new agents and loops get. Default: `process.env`. */
  env?: Env;
}

export interface Watch extends AsyncIterable<OrcrEvent> {
  /** How things stood before the first event. Empty when the watch was opened with `since`. */
  snapshot: Snapshot;
  close(): void;
}

/** One target or pattern, several, or all the parameters. */
type Targets<Params> = string | string[] | Params;

const withTargets = <Params extends object>(given: Targets<Params>) =>
  typeof given === "string" || Array.isArray(given) ? { targets: [given].flat() } : given;

/** An SDK for one home. Nothing is read or started until its first call. */
export function createOrcr({ home, env }: OrcrOptions = {}) {
  const scopes = new Scopes();
  let made: Client | undefined;
  const client = () => {
    made ??= new ScriptClient({ env: home ? { ...(env ?? process.env), ORCR_HOME: home } : env }, scopes);
    return made;
  };

  const own = {
    ...localMethods(client),
    agent: {
      /** Queues an agent, and returns at once. */
      run: async (params: Input<"agent.run">): Promise<AgentHandle> =>
        handleOf(client(), (await client().call("agent.run", params)).agent),
      /** The handle of an agent that is already there. */
      handle: async (target: string): Promise<AgentHandle> =>
        handleOf(client(), (await client().call("agent.get", { target })).agent),
      /** Resolves when all the targets are settled at once, or the time is up. */
      async wait(given: Targets<Input<"agent.wait"> & WaitOptions>, options?: WaitOptions): Promise<WaitResult> {
        const { targets, ...rest } = withTargets(given);
        return wait(client(), targets, { ...rest, ...options });
      },
      kill: async (given: Targets<Input<"agent.kill">>): Promise<Output<"agent.kill">> =>
        client().call("agent.kill", withTargets(given)),
      /** Shows the agent's pane in this terminal until the person leaves it. */
      attach: async ({ target, takeover }: Input<"agent.attach">) =>
        (await import("../attach.js")).attachToAgent(client(), target, takeover),
    },
    task: {
      /** Resolves when none of the tasks can move, or the time is up. */
      async wait(
        given: Targets<Input<"task.wait"> & TaskWaitOptions>,
        options?: TaskWaitOptions,
      ): Promise<TaskWaitResult> {
        const { targets, ...rest } = withTargets(given);
        return waitForTasks(client(), targets, { ...rest, ...options });
      },
    },
    loop: {
      create: async (params: Input<"loop.create">): Promise<Output<"loop.create">> =>
        client().call("loop.create", { ...params, tz: params.tz ?? localZone() }),
      /** The log so far, and then each new line, until the run or loop ends. */
      follow: (params: Input<"loop.logs">): AsyncIterable<LogLine> => withErrorClasses(followLoop(client(), params)),
    },
    ask: (async (params: AskParams) => ask(client(), params)) as Ask,
    /** Runs `work` with relative paths starting from `path`. Scopes nest, and `{rand}` gives a fresh one. */
    scope: async <Result>(path: string, work: () => Result, options?: ScopeOptions): Promise<Awaited<Result>> =>
      await scopes.run(client(), path, work, options),
    /** A snapshot, and then every later event exactly once, through restarts of the server. */
    async watch(params?: Input<"events.watch">): Promise<Watch> {
      // It may be read, and so may reconnect, outside the scope that it was opened in.
      const { path } = scopes;
      const events = await watch(new Client({ env: client().env, scope: () => path }), params);
      const { snapshot = { agents: [], loops: [], runs: [], tasks: [] }, close } = events;
      return { snapshot, close, [Symbol.asyncIterator]: () => withErrorClasses(events) };
    },
  };
  return withMethods(own, async (method, params) => client().call(method, params));
}

export type Orcr = ReturnType<typeof createOrcr>;

/** The SDK for the home and the caller that this process's environment names. */
export const orcr: Orcr = createOrcr();
