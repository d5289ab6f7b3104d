/** A router's procedures as the ungoverned tools that one would write by hand: the same Zod schema and handler. */
export const handWritten = (router) =>
  Object.entries(router).map(([name, { "~orpc": definition }]) => ({
    name,
    description: definition.meta.agent.description,
    inputSchema: definition.inputSchema,
    execute: async (input) => definition.handler({ input }),
  }));
