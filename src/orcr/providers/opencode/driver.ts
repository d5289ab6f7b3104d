import { join } from "node:path";
import type { Driver, View } from "../driver.js";
import { plainFormats } from "../plain.js";
import { type LaunchSpec, ProviderError } from "../provider.js";
import { flag, homeOf, lastLines, parseRecord } from "../text.js";
import { deleteLines, typeTicket } from "../ticket.js";
import { toolCalls } from "../tool-calls.js";
import type { OpenCodeConfig } from "./api.js";
import { interruptKeys, saveKeys } from "./keys.js";

const PLUGIN = new URL("./plugin.js", import.meta.url).href;
const MCP_TIMEOUT_MS = 600_000;
/** The box's last line of text, above a blank line, the model's line and the bottom edge. */
const BOX = /┃(.*)\n *┃.*\n *┃.*\n *╹▀/;

function view(screen: string): View {
  const tail = lastLines(screen, 20);
  const [, line] = BOX.exec(screen) ?? [];
  if (/ {8}esc( {2}|$)/m.test(screen)) return { shows: "dialog", kind: "unknown", detail: "OpenCode shows a menu." };
  if (lastLines(screen, 2).includes("esc exit shell mode")) return { shows: "nothing", leave: "escape" };
  if (line !== undefined) {
    // A side bar may share the line.
    return {
      shows: "input",
      draft: /^ {1,8}(?!Ask anything)\S/.test(line),
      working: /esc (again to )?interrupt/.test(lastLines(screen, 3)),
    };
  }
  if (/Permission required|Always allow|Reject permission/.test(tail))
    return { shows: "dialog", kind: "permission", detail: "" };
  return /esc dismiss/.test(tail)
    ? { shows: "dialog", kind: "question", detail: lastLines(screen, 8) }
    : { shows: "nothing" };
}

/** Laid over the user's files, and over any settings that they pass in the same variable. */
function config({ env, mcpServers = {}, effort }: LaunchSpec): Partial<OpenCodeConfig> {
  const given = env.OPENCODE_CONFIG_CONTENT?.trim() || "{}";
  const own = parseRecord<OpenCodeConfig>(given);
  if (Object.keys(own).length === 0 && given !== "{}") {
    throw new ProviderError("unsupported", "orcr adds to OPENCODE_CONFIG_CONTENT, which must therefore be plain JSON.");
  }
  const servers = Object.entries(mcpServers).map(([name, { command, args }]) => [
    name,
    { type: "local", command: [command, ...args], timeout: MCP_TIMEOUT_MS },
  ]);
  return {
    ...own,
    plugin: [...(own.plugin ?? []), PLUGIN],
    mcp: { ...own.mcp, ...Object.fromEntries(servers) },
    ...(effort && { agent: { ...own.agent, build: { ...own.agent?.build, variant: effort } } }),
  };
}

export const opencode: Driver = {
  ...plainFormats,
  name: "opencode",
  program: "opencode",
  install: "npm install -g opencode-ai",
  testedVersion: "1.19.5",
  runsAs: /(^|\/)\.?opencode(\.exe)?$/,
  skillFolder: (env) => join(env.XDG_CONFIG_HOME || join(homeOf(env), ".config"), "opencode", "skills"),
  prepare: async ({ bin, spec, dir }) => ({
    argv: [bin, ...flag("--model", spec.model), ...flag("--session", spec.resume), ...(spec.args ?? [])],
    env: {
      OPENCODE_CONFIG_CONTENT: JSON.stringify(config(spec)),
      OPENCODE_TUI_CONFIG: saveKeys(spec, dir),
      // Pure mode would leave out orcr's plug-in.
      OPENCODE_PURE: "0",
      ORCR_LAUNCH_DIR: dir,
    },
  }),
  announcesStart: true,
  view,
  screenLags: true,
  type: typeTicket,
  clear: deleteLines,
  interruptKeys,
  pluginInterrupts: true,
  toolCall: toolCalls({
    shell: ["bash"],
    read: ["read", "glob", "grep", "lsp"],
    edit: ["edit", "write", "apply_patch"],
    fetch: ["webfetch", "websearch"],
    harmless: ["task", "todowrite", "skill", "invalid"],
    questions: ["question", "plan_exit"],
  }),
};
