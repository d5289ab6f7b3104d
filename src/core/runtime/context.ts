import type { AgentContext } from "../capabilities/agent-procedure.js";
import { isPlainObject } from "../values/kinds.js";

/** An instance cannot be copied: its methods and getters need the object itself, for its private fields. */
function overlay(instance: object, agent: AgentContext): object {
  // The proxy's target is a stand-in, since a frozen target could not be given another key.
  return new Proxy(
    { agent },
    {
      get(_, key) {
        if (key === "agent") return agent;
        const value = Reflect.get(instance, key);
        const isMethod = typeof value === "function" && key !== "constructor" && !Object.hasOwn(instance, key);
        return isMethod ? value.bind(instance) : value;
      },
      set: (_, key, value) => Reflect.set(instance, key, value),
      has: (_, key) => key === "agent" || key in instance,
      ownKeys: () => [...new Set([...Reflect.ownKeys(instance), "agent"])],
      getOwnPropertyDescriptor(added, key) {
        const field = Reflect.getOwnPropertyDescriptor(key === "agent" ? added : instance, key);
        return field && { ...field, configurable: true };
      },
      getPrototypeOf: () => Object.getPrototypeOf(instance),
    },
  );
}

/** The application's context with `agent` added. The original, which calls may share, is left without it. */
export function withAgent(context: object, agent: AgentContext): object {
  if (!isPlainObject(context)) return overlay(context, agent);
  // V8 is ten times slower to add a key after a spread than to overwrite one.
  const copy = { agent, ...context };
  copy.agent = agent;
  return copy;
}
