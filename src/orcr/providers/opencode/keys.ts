import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import type { Key } from "../../terminals/terminal.js";
import { isPressable, plainSpelling } from "../key-names.js";
import type { LaunchSpec } from "../provider.js";
import { textIn, upFrom } from "../text.js";

/** The keys that orcr presses keep their usual meaning, whatever the user has bound. */
const KEYS = {
  input_submit: "return",
  input_newline: "shift+return,ctrl+return,alt+return,ctrl+j",
  session_interrupt: "escape",
  input_delete_to_line_start: "ctrl+u",
  input_backspace: "backspace,shift+backspace",
};

const interruptFile = (dir: string) => join(dir, "interrupt-key");

/** A project's files are read after the launch's own, and beat it. Of two, the earlier in this list wins. */
function projectKeys({ cwd, env }: LaunchSpec): Record<string, unknown> {
  const above = upFrom(cwd);
  const folders = [env.OPENCODE_CONFIG_DIR || [], above.map((folder) => join(folder, ".opencode")), above].flat();
  const files = folders.flatMap((folder) => [join(folder, "tui.jsonc"), join(folder, "tui.json")]);
  return Object.assign({}, ...files.reverse().map((file) => parse(textIn(file))?.keybinds));
}

export const interruptKeys = (dir: string): Key[] => [(textIn(interruptFile(dir)) || "escape") as Key];

/** Gives the file for `OPENCODE_TUI_CONFIG`, which also holds all of the one that the user names there. */
export function saveKeys(spec: LaunchSpec, dir: string): string {
  const own = parse(textIn(spec.env.OPENCODE_TUI_CONFIG ?? "")) ?? {};
  const project = projectKeys(spec);
  const interrupts = `${project.session_interrupt ?? ""}`.split(",").map(plainSpelling);
  writeFileSync(interruptFile(dir), interrupts.find(isPressable) ?? "");
  const rebindsEnter = "input_submit" in project || "input_newline" in project;
  // A second action that submits. It can miss a paste that is just arriving, so it is the last resort.
  const keybinds = { ...own.keybinds, ...KEYS, ...(rebindsEnter && { prompt_submit: "return" }) };
  writeFileSync(join(dir, "tui.json"), JSON.stringify({ ...own, keybinds }));
  return join(dir, "tui.json");
}
