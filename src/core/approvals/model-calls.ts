// Tells whether the code that is running was set off by a model, which may decide nothing.
import { AsyncLocalStorage } from "node:async_hooks";
import type { Actor } from "../actor.js";

/** The `context.agent.actor` of calls that a model made. A handler cannot pass one off as an approver. */
export const modelActors = new WeakSet<Actor>();

const current = new AsyncLocalStorage<{ isOver: boolean }>();

/** A handler can name the requester in other ways, such as `context.user`, so its whole run is marked. */
export async function asModelCall<T>(run: () => T): Promise<Awaited<T>> {
  const mark = { isOver: false };
  try {
    return await current.run(mark, run);
  } finally {
    // A timer or a connection that the handler opened may go on to serve people.
    mark.isOver = true;
  }
}

export const isInModelCall = (): boolean => current.getStore()?.isOver === false;
