import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Driver, View } from "../driver.js";
import { plainFormats } from "../plain.js";
import { flag, lastLines } from "../text.js";
import { deleteLines, typeTicket } from "../ticket.js";
import { toolCalls } from "../tool-calls.js";
import { piFolder } from "./retries.js";

const EXTENSION = fileURLToPath(new URL("./extension.js", import.meta.url));
/** The last thing between two rules: the input box, or a dialog in its place. */
const BOX = /^─.*\n((?:(?!─).*\n)*)─.*(?:\n(?!─).*)*$(?![\s\S])/m;

function view(screen: string): View {
  const box = BOX.exec(screen);
  if (!box) return { shows: "nothing" };
  const [, content = ""] = box;
  if (/navigate|to cancel|to close|^→ /m.test(content)) {
    return {
      shows: "dialog",
      kind: content.includes("Allow this call?") ? "permission" : "unknown",
      detail: content.trim(),
    };
  }
  const working = /^ ?[⠀-⣿] /m.test(lastLines(screen.slice(0, box.index), 4));
  return { shows: "input", draft: content.trim() !== "", working };
}

const classify = toolCalls({ shell: ["bash"], read: ["read", "grep", "find", "ls"], edit: ["edit", "write"] });

export const pi: Driver = {
  ...plainFormats,
  name: "pi",
  program: "pi",
  install: "npm install -g @mariozechner/pi-coding-agent",
  testedVersion: "0.73.1",
  runsAs: /(^|\/)pi$|\/pi-coding-agent\/dist\/cli\.js$/,
  skillFolder: (env) => join(piFolder(env), "skills"),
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
  interruptKeys: ["escape"],
  toolCall(tool, input, cwd) {
    // pi drops a leading `@` from a path.
    const path = typeof input.path === "string" ? input.path.replace(/^@/, "") : undefined;
    return { ...classify(tool, { ...input, path }, cwd), input };
  },
};
