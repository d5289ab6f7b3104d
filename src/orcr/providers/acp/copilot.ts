import { join } from "node:path";
import type { Environment } from "../../system/markers.js";
import type { McpServer } from "../provider.js";
import { flag, homeOf } from "../text.js";
import type { AcpProgram } from "./program.js";

const folderOf = (env: Environment) => env.COPILOT_HOME || join(homeOf(env), ".copilot");

/** It passes over the protocol's own list of servers that it must start. */
function mcpConfig(servers: Record<string, McpServer> = {}): string {
  const entries = Object.entries(servers).map(([name, { command, args, variables }]) => {
    const env = Object.fromEntries(variables.map((variable) => [variable, `\${${variable}}`]));
    return [name, { type: "local", command, args, env, tools: ["*"] }];
  });
  return JSON.stringify({ mcpServers: Object.fromEntries(entries) });
}

export const copilot: AcpProgram = {
  name: "copilot",
  program: "copilot",
  acp: ["--acp"],
  install: "npm install -g @github/copilot",
  testedVersion: "1.0.102",
  runsAs: /(^|\/)copilot$|\/@github\/copilot\/npm-loader\.js$/,
  skillFolder: (env) => join(folderOf(env), "skills"),
  hosts: ["api.github.com", "*.githubcopilot.com"],
  baseUrl: { variables: ["COPILOT_PROVIDER_BASE_URL"] },
  state: (env) => [folderOf(env)],
  settings: [
    ...["settings.json", "config.json", "mcp-config.json", "lsp-config.json", "permissions-config.json"],
    ...["copilot-instructions.md", "hooks/", "installed-plugins/", "extensions/", "skills/", "agents/", "pkg/"],
  ],
  // It unpacks its code, and notes its first launch in `config.json`.
  setsItselfUp: true,
  asksFirst: true,
  modelVariable: "COPILOT_MODEL",
  quirks: {
    inputFirst: true,
    sumsSession: true,
    speaksAsModel: true,
    subagentKey: "agent_type",
    refusalMark: "Warning: ",
  },
  setUp: ({ model, effort, mcpServers }, file) => ({
    args: [
      ...["--additional-mcp-config", `@${file("mcp.json", mcpConfig(mcpServers))}`],
      ...[...flag("--model", model), ...flag("--reasoning-effort", effort)],
    ],
    env: { COPILOT_ALLOW_ALL: "false", COPILOT_AUTO_UPDATE: "false" },
    takes: ["model", "effort", "mcpServers"],
  }),
};
