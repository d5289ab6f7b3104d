import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { invalidRequest, OrcrError } from "../../contract/errors.js";
import { getProvider, providerNames } from "../../providers/index.js";
import type { Provider } from "../../providers/provider.js";
import type { Environment } from "../../system/markers.js";
import { withoutMarkers } from "../../system/markers.js";
import type { Client } from "../client.js";

const SKILL = new URL("../../../../skill/orcr/SKILL.md", import.meta.url);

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

/** Copies the skill into `dir`, or to where the named providers, or all that are installed, look for skills. */
export function installSkill({ env }: Client, { agent, dir }: { agent?: string[]; dir?: string } = {}) {
  const folders = dir === undefined ? foldersFor(agent, withoutMarkers(env)) : [resolve(dir)];
  return { installed: folders.map(copyInto) };
}
