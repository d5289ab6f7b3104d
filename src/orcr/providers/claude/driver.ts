import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../../system/markers.js";
import type { Driver, Preparation } from "../driver.js";
import { hookReply, WAIT_TIMEOUT } from "../hook-replies.js";
import { flag, homeOf } from "../text.js";
import { answerInClaude } from "./answers.js";
import { claudeKeys, linkKeybindings } from "./keys.js";
import { mayHaveClaudeHook } from "./own-hooks.js";
import { installShellPrefix } from "./sandbox.js";
import { viewClaude } from "./screen.js";
import { isClaudeBusy } from "./status.js";
import { claudeToolCall, gateHooks, gateSettings } from "./tools.js";
import { findClaudeSubagent, readClaude } from "./transcript.js";
import { clearInClaude, installEditor, typeInClaude } from "./typing.js";

const NOTED = ["SessionStart", "SubagentStart", "SubagentStop"];

const configFolder = (env: Environment) => env.CLAUDE_CONFIG_DIR || join(homeOf(env), ".claude");

function variables({ spec, dir }: Preparation): Environment {
  return {
    VISUAL: installEditor(dir, spec.env, configFolder(spec.env)),
    // A suggested prompt would sit in the input box like a draft.
    CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: "false",
    // `@path` in a prompt would read a file without passing the gate.
    CLAUDE_CODE_DISABLE_FILE_MENTIONS: "1",
    // A left arrow would move the conversation out of the pane, and leave a box in which a prompt starts another.
    CLAUDE_CODE_DISABLE_AGENT_VIEW: "1",
    // Screen-reader mode draws no input box.
    CLAUDE_AX_SCREEN_READER: "0",
    // This would turn off the transcript, from which orcr reads each turn.
    CLAUDE_CODE_SKIP_PROMPT_HISTORY: "0",
    // Either would turn off hooks, and with them the gate.
    CLAUDE_CODE_SIMPLE: "0",
    CLAUDE_CODE_SAFE_MODE: "0",
    ...installShellPrefix(dir, spec.env),
  };
}

function settings({ spec, hook }: Preparation, env: Environment) {
  const run = (command: string, options = {}) => [{ hooks: [{ type: "command", command, ...options }] }];
  return {
    // A project's own settings could otherwise switch the gate off.
    disableAllHooks: false,
    ...gateSettings(spec),
    // The `env` of the user's own settings would beat the process's.
    env,
    axScreenReader: false,
    // Its dialog would leave the answer in a file in the project.
    ...(spec.trust && { enableAllProjectMcpServers: true }),
    // Its own sandbox cannot start within orcr's.
    ...(spec.permissions !== "bypass" && { sandbox: { enabled: false } }),
    hooks: {
      ...gateHooks(spec),
      ...Object.fromEntries(NOTED.map((event) => [event, run(hook("note"))])),
      // The turn need not wait for these two: the gate waits for the first, and the transcript ends the turn.
      UserPromptSubmit: run(hook("note"), { async: true }),
      Stop: run(hook("note"), { async: true }),
      PreToolUse: run(hook("gate"), { timeout: WAIT_TIMEOUT, onFailure: "block" }),
      PermissionRequest: run(hook("ask"), { timeout: WAIT_TIMEOUT }),
    },
    // The flag sets the mode. With the user's own default in force, a dialog would offer to change it.
    permissions: { defaultMode: "default", additionalDirectories: [spec.dataDir] },
    ...(spec.permissions === "bypass" && { skipDangerousModePermissionPrompt: true }),
  };
}

export const claude: Driver = {
  name: "claude",
  program: "claude",
  install: "npm install -g @anthropic-ai/claude-code",
  testedVersion: "2.1.358",
  runsAs: /(^|\/)claude(\.exe)?$|\/@anthropic-ai\/claude-code\/cli\.js$|\/claude\/versions\/[\d.]+$/,
  skillFolder: (env) => join(configFolder(env), "skills"),
  async prepare(launch) {
    const { bin, spec, dir } = launch;
    const save = (name: string, content: unknown) => {
      writeFileSync(join(dir, name), JSON.stringify(content));
      return join(dir, name);
    };
    // Its MCP servers inherit its whole environment.
    const servers = Object.entries(spec.mcpServers ?? {}).map(([name, { command, args }]) => [
      name,
      { command, args, alwaysLoad: true },
    ]);
    const env = variables(launch);
    linkKeybindings(dir, configFolder(spec.env));
    const argv = [
      bin,
      ...flag("--mcp-config", servers.length > 0 && save("mcp.json", { mcpServers: Object.fromEntries(servers) })),
      ...flag("--settings", save("settings.json", settings(launch, env))),
      ...flag("--permission-mode", spec.permissions === "bypass" ? "bypassPermissions" : "manual"),
      ...flag("--model", spec.model),
      ...flag("--effort", spec.effort),
      ...flag("--resume", spec.resume),
      ...(spec.args ?? []),
    ];
    return { argv, env };
  },
  announcesStart: true,
  queuesPrompts: true,
  isNotification: (prompt) => prompt.startsWith("<task-notification>"),
  read: readClaude,
  refusalMark: "promptSubmitEnding",
  returnsPrompts: true,
  findSubagentTranscript: findClaudeSubagent,
  mayHavePermissionHook: mayHaveClaudeHook,
  view: viewClaude,
  isBusy: isClaudeBusy,
  type: typeInClaude,
  clear: clearInClaude,
  submitKeys: (dir) => claudeKeys("chat:submit", dir),
  interruptKeys: (dir) => claudeKeys("chat:cancel", dir),
  toolCall: claudeToolCall,
  sandboxesByDefault: true,
  answerReply: answerInClaude,
  hooksAnswerDialogs: true,
  reply: hookReply,
};
