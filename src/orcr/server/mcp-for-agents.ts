import { fileURLToPath } from "node:url";
import type { AgentExtension } from "../features/agents/extension.js";

const ORCR = fileURLToPath(new URL("../cli/bin.cjs", import.meta.url));

/** Gives every agent `orcr mcp`. It gets the agent's whole environment, which is what that agent's children start with. */
export const mcpForAgents: AgentExtension = {
  launching(_agent, spec) {
    const orcr = { command: process.execPath, args: [ORCR, "mcp"], variables: Object.keys(spec.env) };
    spec.mcpServers = { ...spec.mcpServers, orcr };
  },
};
