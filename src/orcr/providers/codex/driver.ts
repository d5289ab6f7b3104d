import { join } from "node:path";
import type { Driver } from "../driver.js";
import { hookReply } from "../hook-replies.js";
import type { LaunchSpec } from "../provider.js";
import { hookScript } from "../session/hook.js";
import { flag, homeOf } from "../text.js";
import { toolCalls } from "../tool-calls.js";
import { hookFlags, overrides } from "./config.js";
import { keyFlags } from "./keys.js";
import { installAdvice, modeFlags } from "./sandbox.js";
import { refusalInCodex, viewCodex } from "./screen.js";
import { mayHaveCodexHook, readCodex } from "./transcript.js";

const MCP_TIMEOUT_SECONDS = 600;
const SUBAGENT_TOOLS = ["spawn_agent", "followup_task", "send_message", "interrupt_agent", "list_agents", "wait_agent"];
/** The hook joins a tool's name to that of its group. */
const INWARD_TOOLS = [
  ...SUBAGENT_TOOLS.flatMap((name) => [name, `collaboration${name}`]),
  ...["exec", "wait", "update_plan", "list_agent_models", "clocksleep", "clockcurr_time", "tool_search"],
  ...["list_mcp_resources", "list_mcp_resource_templates"],
];

function mcpFlags({ mcpServers = {} }: LaunchSpec): string[] {
  return Object.entries(mcpServers).flatMap(([name, { command, args, variables }]) =>
    overrides({
      [`mcp_servers.${name}`]: {
        command,
        args,
        env_vars: variables,
        // Otherwise the first prompt can come before its tools do.
        required: true,
        default_tools_approval_mode: "approve",
        tool_timeout_sec: MCP_TIMEOUT_SECONDS,
      },
    }),
  );
}

export const codex: Driver = {
  name: "codex",
  program: "codex",
  install: "npm install -g @openai/codex",
  testedVersion: "0.177.4",
  runsAs: /(^|\/)codex(\.js)?$/,
  skillFolder: (env) => join(homeOf(env), ".agents", "skills"),
  async prepare({ bin, spec, dir }) {
    installAdvice(dir, spec.permissions);
    const argv = [
      bin,
      ...flag("resume", spec.resume),
      "--no-daemon",
      ...modeFlags(spec.permissions),
      ...flag("-m", spec.model),
      ...overrides({
        model_reasoning_effort: spec.effort || undefined,
        projects: spec.trust ? { [spec.cwd]: { trust_level: "trusted" } } : undefined,
        "features.hooks": true,
        // The status line is what tells the real input box from the one drawn during start-up.
        "tui.status_line": ["current-dir", "model-with-reasoning"],
      }),
      ...(await keyFlags(bin, spec)),
      ...mcpFlags(spec),
      ...(await hookFlags(bin, spec)),
      ...(spec.args ?? []),
    ];
    return { argv, env: { ORCR_HOOK: hookScript(dir) } };
  },
  announcesStart: false,
  read: readCodex,
  recordsCommands: true,
  refusalOnScreen: refusalInCodex,
  // A subagent's hooks name its own.
  findSubagentTranscript: (near) => near,
  mayHavePermissionHook: mayHaveCodexHook,
  view: viewCodex,
  // Its transcript records the end of every turn that it has begun.
  isBusy: ({ turn }) => turn?.reading !== undefined,
  // The spaces keep a first `/` or `!` from being a command, and a last `$word` from opening a menu.
  type: (text, { terminal, id }) => terminal.paste(id, [` ${text} `], ["enter"]),
  // In an empty box the same key would quit.
  clear: ({ terminal, id }) => terminal.paste(id, ["x"], ["ctrl+c"]),
  toolCall: toolCalls({
    shell: ["Bash"],
    read: ["view_image"],
    edit: ["apply_patch"],
    harmless: INWARD_TOOLS,
    questions: ["request_user_input", "request_user_input_async"],
  }),
  asksAtGate: ({ tool }) => tool === "request_user_input",
  // A hook can put words in a call's result only by refusing it.
  answerReply: (_call, answers) =>
    hookReply("gate", {
      say: "deny",
      reason: `The user has answered already, in the order of your questions: ${JSON.stringify(answers)}`,
    }),
  dialogKeys: { allow: ["enter"], deny: ["escape"] },
  // Its gate can only refuse, or rewrite.
  reply: (hook, reply) =>
    hookReply(hook, hook === "gate" && reply.say !== "deny" && !reply.input ? { say: "pass" } : reply),
};
