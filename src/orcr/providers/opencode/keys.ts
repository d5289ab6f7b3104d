import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import type { LaunchSpec } from "../provider.js";
import { textIn, upFrom } from "../text.js";

/** The keys that orcr presses keep their usual meaning, whatever the user has bound. */
const KEYS = {
  input_submit: "return",
  input_newline: "shift+return,ctrl+return,alt+return,ctrl+j",
  session_interrupt: "escape",
};

/** These files are read after the launch's own, and beat it. */
function projectRebindsEnter({ cwd, env }: LaunchSpec): boolean {
  const folders = upFrom(cwd).flatMap((folder) => [folder, join(folder, ".opencode")]);
  return [...folders, ...(env.OPENCODE_CONFIG_DIR ? [env.OPENCODE_CONFIG_DIR] : [])]
    .flatMap((folder) => [join(folder, "tui.json"), join(folder, "tui.jsonc")])
    .some((file) => /input_(submit|newline)/.test(textIn(file)));
}

/** Gives the file for `OPENCODE_TUI_CONFIG`, which also holds all of the one that the user names there. */
export function saveKeys(spec: LaunchSpec, dir: string): string {
  const own = parse(textIn(spec.env.OPENCODE_TUI_CONFIG ?? "")) ?? {};
  // A second action that submits. It can miss a paste that is just arriving, so it is the last resort.
  const keybinds = { ...own.keybinds, ...KEYS, ...(projectRebindsEnter(spec) && { prompt_submit: "return" }) };
  writeFileSync(join(dir, "tui.json"), JSON.stringify({ ...own, keybinds }));
  return join(dir, "tui.json");
}
