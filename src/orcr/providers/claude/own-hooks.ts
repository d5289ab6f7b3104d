import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { Whereabouts } from "../driver.js";
import { textIn, upFrom } from "../text.js";

const MANAGED = ["/etc/claude-code", "/Library/Application Support/ClaudeCode"];
const SETTINGS = ["settings.json", "settings.local.json", "managed-settings.json", "remote-settings.json"];
/** Their files can declare hooks too. */
const FOLDERS = ["skills", "agents", "commands", "managed-settings.d"];
/** Any plug-in may bring one. */
const HOOK = /PermissionRequest|"enabledPlugins"\s*:\s*\{[^}]*true/;

function filesUnder(folder: string): string[] {
  try {
    const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
    return names.filter((name) => /\.(md|json)$/.test(name)).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

export function mayHaveClaudeHook({ transcript, cwd }: Whereabouts): boolean {
  if (!transcript || !cwd) return true;
  const roots = [join(transcript, "../../.."), ...upFrom(cwd).map((folder) => join(folder, ".claude")), ...MANAGED];
  const mentionsHook = (file: string) => HOOK.test(textIn(file));
  return (
    roots.some((root) => SETTINGS.some((name) => mentionsHook(join(root, name)))) ||
    roots.some((root) => FOLDERS.some((name) => filesUnder(join(root, name)).some(mentionsHook)))
  );
}
