import { command } from "../command.js";

const asJson = (result: unknown) => ({ result, text: JSON.stringify(result, null, 2) });

export const schema = command({
  examples: ["orcr api schema > orcr-api.json"],
  run: async ({ client }) => asJson(await client.call("api.schema", {})),
});

export const snapshot = command({
  args: ["[PATTERN]"],
  examples: ["orcr api snapshot"],
  run: async ({ client, args: [pattern] }) => asJson(await client.call("api.snapshot", { pattern })),
});
