import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { invalidRequest, OrcrError } from "../../../contract/errors.js";
import { getProvider, providerNames } from "../../../providers/index.js";
import type { Provider } from "../../../providers/provider.js";
import type { Environment } from "../../../system/markers.js";
import { withoutMarkers } from "../../../system/markers.js";
import { command } from "../command.js";

const SKILL = new URL("../../../../../skill/orcr/SKILL.md", import.meta.url);

function isInstalled(provider: Provider, env: Environment): boolean {
  try {
    return Boolean(provider.locate(env));
  } catch {
    return existsSync(dirname(provider.skillFolder(env) ?? ""));
  }
}

function foldersFor(names: string[] | undefined, env: Environment): string[] {
  const folders = (names ?? providerNames).flatMap((name) => {
    const provider = getProvider(name);
    const folder = provider?.skillFolder(env);
    if (provider && folder) return names || isInstalled(provider, env) ? [folder] : [];
    if (names) throw invalidRequest(`There is no provider "${name}" that has skills.`);
    return [];
  });
  if (folders.length > 0) return [...new Set(folders)];
  throw new OrcrError("integration_missing", "No agent program was found. Name one with -a, or a folder with --dir.");
}

function copyInto(folder: string) {
  const path = join(folder, "orcr", "SKILL.md");
  const text = readFileSync(SKILL, "utf8");
  let backup: string | null = null;
  mkdirSync(dirname(path), { recursive: true });
  // The user may have edited the one that is there.
  if (existsSync(path) && readFileSync(path, "utf8") !== text) {
    backup = `${path}.${Date.now()}.old`;
    renameSync(path, backup);
  }
  writeFileSync(path, text);
  return { path, backup };
}

export const install = command({
  options: {
    agent: {
      short: "a",
      value: "PROVIDER",
      multiple: true,
      help: "Only for this provider (default: all that are installed)",
    },
    dir: { value: "DIR", help: "Into this folder of skills, such as .claude/skills" },
  },
  examples: ["orcr skill install", "orcr skill install --dir .claude/skills"],
  async run({ client, options: { agent, dir } }) {
    const folders = dir === undefined ? foldersFor(agent, withoutMarkers(client.env)) : [resolve(dir)];
    const installed = folders.map(copyInto);
    const lines = installed.map(({ path, backup }) => path + (backup ? ` (the earlier one is now ${backup})` : ""));
    return { result: { installed }, text: lines.join("\n") };
  },
});
