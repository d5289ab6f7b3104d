import { fileURLToPath } from "node:url";
import type { AgentExtension } from "../features/agents/extension.js";

const PROGRAM = fileURLToPath(new URL("../apps/mcp/on-demand.js", import.meta.url));

/** Gives every agent `orcr mcp`. It gets the agent's whole environment, which is what that agent's children start with. */
export const mcpForAgents: AgentExtension = {
  launching(_agent, spec) {
    const orcr = { command: process.execPath, args: [PROGRAM], variables: Object.keys(spec.env) };
    spec.mcpServers = { ...spec.mcpServers, orcr };
  },
};
