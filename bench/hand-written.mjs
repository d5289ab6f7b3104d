import { allow, createAgentRuntime, createCapabilityRegistry, definePolicy, deny } from "orpc-agent";

/** A router's procedures as the ungoverned tools that one would write by hand: the same Zod schemas and handler. */
export const handWritten = (router) =>
  Object.entries(router).map(([name, { "~orpc": definition }]) => ({
    name,
    description: definition.meta.agent.description,
    inputSchema: definition.inputSchema,
    outputSchema: definition.outputSchema,
    execute: async (input) => definition.handler({ input }),
  }));

/** The same router under three policies, of which one also judges listings, and an audit sink. */
export function governed(router) {
  const seen = { events: 0 };
  return createAgentRuntime({
    registry: createCapabilityRegistry(router),
    policies: [
      definePolicy("signed-in", ({ actor }) => (actor.kind === "user" ? allow() : deny()), {
        phases: ["discovery", "invocation"],
      }),
      definePolicy("risk", ({ capability }) => (capability.meta.risk === "critical" ? deny() : allow())),
      definePolicy("ceiling", ({ input }) => (input.amount > 1000 ? deny() : allow())),
    ],
    audit: () => void seen.events++,
  });
}

let calls = 0;

/** Another input for each call, so that nothing can be answered from the one before. */
export const nextInput = () => ({ orderId: `order_${++calls}`, amount: 1 + (calls % 900), reason: "Arrived damaged" });
