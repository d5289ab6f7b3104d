import { command } from "../command.js";

const asJson = (result: unknown) => ({ result, text: JSON.stringify(result, null, 2) });

export const schema = command({
  name: "api schema",
  summary: "Print the socket's methods as JSON Schema",
  examples: ["orcr api schema > orcr-api.json"],
  run: async ({ client }) => asJson(await client.call("api.schema", {})),
});

export const snapshot = command({
  name: "api snapshot",
  summary: "Print everything that is active, as JSON",
  args: ["[PATTERN]"],
  examples: ["orcr api snapshot"],
  run: async ({ client, args: [pattern] }) => asJson(await client.call("api.snapshot", { pattern })),
});
