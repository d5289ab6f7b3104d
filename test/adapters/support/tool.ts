import { createAgentRuntime, createCapabilityRegistry } from "orpc-agent";
import { toTools } from "orpc-agent/tools";
import { alice, capability } from "./office.mjs";

export const runtimeOf = (router, options = {}) =>
  createAgentRuntime({ registry: createCapabilityRegistry(router), ...options });

/** One tool with this input. `received(args)` gives what reaches its handler, or throws the tool's error. */
export async function toolFor(schema, schemaProfile = undefined, meta = {}) {
  const seen = [];
  const probe = (schema ? capability(meta).input(schema) : capability()).handler(({ input }) => void seen.push(input));
  const [tool] = await toTools(runtimeOf({ probe }), { ...alice, schemaProfile });
  async function received(args) {
    const result = await tool.execute(args);
    if (result.status !== "ok") throw new Error(JSON.stringify(result.error));
    return seen.pop();
  }
  return { ...tool, received };
}
