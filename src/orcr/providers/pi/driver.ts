import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { messageOf } from "../../contract/errors.js";
import type { Driver, View } from "../driver.js";
import { plainFormats } from "../plain.js";
import { flag, homeOf, lastLines } from "../text.js";
import { deleteLines, typeTicket } from "../ticket.js";
import { toolCalls } from "../tool-calls.js";
import { piPaths } from "./paths.js";

const EXTENSION = fileURLToPath(new URL("./extension.js", import.meta.url));
/** The last thing between two rules: the input box, or a dialog in its place. */
const BOX = /^─.*\n((?:(?!─).*\n)*)─.*(?:\n(?!─).*)*$(?![\s\S])/m;

function view(screen: string): View {
  const box = BOX.exec(screen);
  if (!box) return { shows: "nothing" };
  const [, content = ""] = box;
  if (/navigate|to cancel|to close|^→ /m.test(content)) {
    if (/^ *Trust project folder\?/m.test(content)) {
      return { shows: "dialog", kind: "trust", detail: "pi asks whether to trust this folder." };
    }
    const kind = content.includes("Allow this call?") ? "permission" : "unknown";
    return { shows: "dialog", kind, detail: content.trim() };
  }
  // The spinner is in the box's top edge, or on a line just above it.
  const working = /^─* ?[⠀-⣿] /m.test(lastLines(screen.slice(0, screen.indexOf("\n", box.index)), 5));
  return { shows: "input", draft: content.trim() !== "", working };
}

const classify = toolCalls({
  shell: ["bash"],
  powershell: ["powershell"],
  read: ["read", "grep", "find", "ls"],
  edit: ["edit", "write"],
});

export const pi: Driver = {
  ...plainFormats,
  name: "pi",
  program: "pi",
  install: "npm install -g @earendil-works/pi-coding-agent",
  testedVersion: "1.11.0",
  runsAs: /(^|\/)pi$|\/pi-coding-agent\/dist\/(bundle\/)?cli\.js$/,
  skillFolder: (env) => join(env.PI_CODING_AGENT_DIR || join(homeOf(env), ".pi", "agent"), "skills"),
  async prepare({ bin, spec, dir }) {
    writeFileSync(join(dir, "mcp.json"), JSON.stringify(spec.mcpServers ?? {}));
    const options = [
      ...flag("--model", spec.model),
      ...flag("--thinking", spec.effort),
      ...flag("--session", spec.resume),
    ];
    return { argv: [bin, "-e", EXTENSION, ...options, ...(spec.args ?? [])], env: { ORCR_LAUNCH_DIR: dir } };
  },
  announcesStart: true,
  view,
  // A leading slash would still name a skill or a template.
  type: (text, place) => typeTicket(text.startsWith("/") ? ` ${text}` : text, place),
  clear: deleteLines,
  pluginInterrupts: true,
  toolCall(tool, input, cwd) {
    const call = classify(tool, input, cwd);
    if (!call.paths || typeof input.path !== "string") return call;
    try {
      const paths = piPaths(input.path, cwd).flatMap((path) => classify(tool, { ...input, path }, cwd).paths ?? []);
      return { ...call, paths };
    } catch (error) {
      return { ...call, forbidden: `That file:// address names no file. ${messageOf(error)}` };
    }
  },
};
