import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Driver, Preparation } from "../driver.js";
import { hookReply, WAIT_TIMEOUT } from "../hook-replies.js";
import { flag, homeOf } from "../text.js";
import { viewClaude } from "./screen.js";
import { isClaudeBusy } from "./status.js";
import { claudeToolCall, gateHooks, gateSettings } from "./tools.js";
import { readClaude } from "./transcript.js";
import { clearInClaude, installEditor, typeInClaude } from "./typing.js";

const NOTED = ["SessionStart", "UserPromptSubmit", "SubagentStart", "SubagentStop"];

function settings({ spec, hook }: Preparation) {
  const run = (command: string, options = {}) => [{ hooks: [{ type: "command", command, ...options }] }];
  return {
    // A project's own settings could otherwise switch the gate off.
    disableAllHooks: false,
    ...gateSettings(spec),
    hooks: {
      ...gateHooks(spec),
      ...Object.fromEntries(NOTED.map((event) => [event, run(hook("note"))])),
      // The transcript ends the turn, so the turn need not wait for this one.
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
  skillFolder: (env) => join(env.CLAUDE_CONFIG_DIR || join(homeOf(env), ".claude"), "skills"),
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
    const argv = [
      bin,
      ...flag("--mcp-config", servers.length > 0 && save("mcp.json", { mcpServers: Object.fromEntries(servers) })),
      ...flag("--settings", save("settings.json", settings(launch))),
      ...flag("--permission-mode", spec.permissions === "bypass" ? "bypassPermissions" : "manual"),
      ...flag("--model", spec.model),
      ...flag("--effort", spec.effort),
      ...flag("--resume", spec.resume),
      ...(spec.args ?? []),
    ];
    const env = {
      VISUAL: installEditor(dir, spec.env),
      // A suggested prompt would sit in the input box like a draft.
      CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: "false",
      // `@path` in a prompt would read a file without passing the gate.
      CLAUDE_CODE_DISABLE_FILE_MENTIONS: "1",
      // A left arrow would move the conversation out of the pane, and leave a box in which a prompt starts another.
      CLAUDE_CODE_DISABLE_AGENT_VIEW: "1",
    };
    return { argv, env };
  },
  announcesStart: true,
  queuesPrompts: true,
  isNotification: (prompt) => prompt.startsWith("<task-notification>"),
  read: readClaude,
  view: viewClaude,
  isBusy: isClaudeBusy,
  type: typeInClaude,
  clear: clearInClaude,
  interruptKeys: ["escape"],
  toolCall: claudeToolCall,
  hooksAnswerDialogs: true,
  reply: hookReply,
};
