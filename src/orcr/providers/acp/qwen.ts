import { join } from "node:path";
import type { Environment } from "../../system/markers.js";
import { flag, homeOf } from "../text.js";
import type { AcpProgram } from "./program.js";

const folderOf = (env: Environment) => env.QWEN_HOME || join(homeOf(env), ".qwen");

export const qwen: AcpProgram = {
  name: "qwen",
  program: "qwen",
  acp: ["--acp"],
  install: "npm install -g @qwen-code/qwen-code",
  testedVersion: "0.15.10",
  runsAs: /(^|\/)qwen$|\/qwen-code\/cli\.js$/,
  skillFolder: (env) => join(folderOf(env), "skills"),
  hosts: ["dashscope.aliyuncs.com", "dashscope-intl.aliyuncs.com", "*.dashscope.aliyuncs.com"],
  baseUrl: { variables: ["OPENAI_BASE_URL"], files: ["settings.json", ".env"] },
  state: (env) => [folderOf(env)],
  settings: [
    "settings.json",
    "trustedFolders.json",
    ".env",
    "QWEN.md",
    "extensions/",
    "commands/",
    "skills/",
    "agents/",
    "bin/",
  ],
  asksFirst: true,
  quirks: { statisticsHosts: ["rum.aliyuncs.com"], refusalMark: "🚫 **UserPromptSubmit blocked**: " },
  setUp({ model, mcpServers = {} }, file) {
    // Its request for an MCP tool names no server, so the gate could not tell orcr's own from any other.
    const allow = Object.keys(mcpServers).map((server) => `mcp__${server}`);
    // Its subagents edit and fetch without asking, and it reports nothing of one in the background.
    const permissions = { ask: ["Bash", "Edit", "Write", "WebFetch"], allow, deny: ["Agent"] };
    // In a terminal of its own, which nobody can type to here, a command can lose the end of its output.
    const defaults = { permissions, tools: { shell: { enableInteractiveShell: false } } };
    return {
      args: ["--approval-mode", "default", ...flag("--model", model)],
      env: { QWEN_CODE_SYSTEM_DEFAULTS_PATH: file("defaults.json", JSON.stringify(defaults)) },
      takes: ["model"],
    };
  },
};
