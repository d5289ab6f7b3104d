import { join } from "node:path";
import type { LaunchSpec } from "../provider.js";
import { homeOf, textIn, upFrom } from "../text.js";

export const codexHome = ({ env }: LaunchSpec): string => env.CODEX_HOME || join(homeOf(env), ".codex");

/** Whether the user's or the project's settings for Codex hold such words. */
export function settingsMention(spec: LaunchSpec, words: RegExp): boolean {
  const folders = [codexHome(spec), ...upFrom(spec.cwd).map((folder) => join(folder, ".codex"))];
  return folders.some((folder) => ["config.toml", "hooks.json"].some((name) => words.test(textIn(join(folder, name)))));
}
