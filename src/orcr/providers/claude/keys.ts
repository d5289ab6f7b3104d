// Claude Code has no way to set its keys for one launch, so orcr presses whichever key the user has left bound.
import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { z } from "zod";
import type { Key } from "../../terminals/terminal.js";
import { isPressable, plainSpelling } from "../key-names.js";
import { ProviderError } from "../provider.js";
import { textIn } from "../text.js";

/** Each action's keys as Claude Code ships, in the order of preference. Ctrl+C cannot be rebound. */
const DEFAULTS = {
  "chat:submit": ["enter", "ctrl+x enter"],
  "chat:externalEditor": ["ctrl+g", "ctrl+x ctrl+e"],
  "chat:cancel": ["escape", "ctrl+c"],
};

const keybindings = z.object({
  bindings: z.array(z.object({ context: z.string(), bindings: z.record(z.string(), z.unknown()) })),
});

const linkIn = (dir: string) => join(dir, "keybindings.json");

/** A link, since Claude Code takes up changes to the file as it runs. */
export function linkKeybindings(dir: string, configFolder: string): void {
  rmSync(linkIn(dir), { force: true });
  symlinkSync(join(configFolder, "keybindings.json"), linkIn(dir));
}

export function claudeKeys(action: keyof typeof DEFAULTS, dir: string): Key[] {
  const blocks = keybindings.safeParse(parse(textIn(linkIn(dir)))).data?.bindings ?? [];
  const own = new Map(
    blocks
      .filter(({ context }) => context === "Chat" || context === "Global")
      .flatMap(({ bindings }) =>
        Object.entries(bindings).map(([keys, bound]) => [plainSpelling(keys), bound] as const),
      ),
  );
  own.delete("ctrl+c");
  const startsChord = (keys: string) => [...own].some(([other, bound]) => bound && other.startsWith(`${keys} `));
  const found = [...DEFAULTS[action], ...own.keys()]
    .filter((keys) => (!own.has(keys) || own.get(keys) === action) && !startsChord(keys))
    .map((keys) => keys.split(/\s+/))
    .find((keys) => keys.every(isPressable));
  if (found) return found as Key[];
  const advice = `Bind ${DEFAULTS[action][0]}, or Ctrl with any letter, to it in Claude Code's keybindings.json.`;
  throw new ProviderError("not_delivered", `No key that orcr can press is bound to ${action}. ${advice}`);
}
