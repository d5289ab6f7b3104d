import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { AgentExtension } from "../features/agents/extension.js";
import type { Home } from "../system/home.js";

const PROGRAM = fileURLToPath(new URL("../apps/mcp/on-demand.js", import.meta.url));

/** Gives every agent `orcr mcp`. It gets the agent's whole environment, which is what that agent's children start with. */
export function mcpForAgents(home: Home): AgentExtension {
  const savedAnswers = join(home.root, "mcp-cache");
  // The last server may have been another version, with other tools.
  rmSync(savedAnswers, { recursive: true, force: true });
  return {
    launching(_agent, spec) {
      mkdirSync(savedAnswers, { recursive: true, mode: 0o700 });
      const orcr = { command: process.execPath, args: [PROGRAM, savedAnswers], variables: Object.keys(spec.env) };
      spec.mcpServers = { ...spec.mcpServers, orcr };
    },
  };
}
