// A mount can guard only what exists. So while commands run, a harmless placeholder stands at each guarded path that
// does not.
import { appendFileSync, mkdirSync, rmdirSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isWithin } from "../../system/files.js";
import { attempt, entryAt, textAt, withRightsTo } from "./disk.js";
import { excludeFileOf, patternFor } from "./git-view.js";
import { SHELL_FILES } from "./never-written.js";
import type { Policy } from "./policy.js";
import { findRepository } from "./repository.js";

const NOTE = "# A placeholder of orcr's sandbox. It goes when the sandbox's commands end.\n";
/** Git and tmux fail on a folder by such a name. */
const READ_AS_FILES = /^(config(\..+)?|.*\.gitconfig.*|exclude|\.tmux\.conf)$/;

/** A program that runs in the sandbox whole reads these while they stand. */
const PROGRAM_FILES =
  /\/(settings|trustedFolders|(\w+-)?config)\.json$|\/(GEMINI|QWEN|copilot-instructions)\.md$|\/\.(gemini|qwen)\/\.env$/;

/** OpenCode writes this file in each folder of its settings that lacks it, and does not start if it cannot. */
const OPENCODE_IGNORES = /\/\.?opencode\/\.gitignore$/;

/** Programs that read an optional file, as dotenv does, fail on a folder. A path in a deny rule has only its name to go by. */
const NAMED_AS_FILE = /^\.env(\..+)?$|^\.\w+(rc|ignore|attributes|config)$|[^.]\.(?!d$|git$)[a-z]\w*$|^[A-Z]\w+file$/;

/** It stays a folder, which no tool lists or packs. It gives way to an approved write. */
export const standsForFile = (path: string): boolean => basename(path) === ".mcp.json";

/** What stands in for a file that orcr knows nothing of. */
function blankFor(path: string): string | undefined {
  if (standsForFile(path) || !NAMED_AS_FILE.test(basename(path))) return undefined;
  return path.endsWith(".json") ? "{}\n" : "";
}

/** What must exist for a program to start in the sandbox whole, once `standIns` do. */
export function neededToStart({ folders: [cwd = "/"], login }: Policy, standIns: string[]): string[] {
  return (login ? [join(cwd, ".opencode"), ...login] : [])
    .filter((folder) => standIns.includes(folder) || entryAt(folder)?.isDirectory())
    .flatMap((folder) => (OPENCODE_IGNORES.test(`${folder}/.gitignore`) ? [folder, `${folder}/.gitignore`] : []));
}

/** What to put in a placeholder that must be a file. Any other is an empty folder, which git does not see. */
function contentFor(path: string): string | undefined {
  const name = basename(path);
  if (name === "commondir") return ".\n";
  if (name === ".claude.json") return "{}\n";
  if (name === "mcp-config.json") return '{"mcpServers":{}}\n';
  if (PROGRAM_FILES.test(path)) return name.endsWith(".json") ? "{}\n" : "";
  // OpenCode does not start beside a folder by this name, and adds this key to a file that lacks it.
  if (/^opencode\.jsonc?$/.test(name)) return '{ "$schema": "https://opencode.ai/config.json" }\n';
  if (OPENCODE_IGNORES.test(path)) return "node_modules\npackage.json\npackage-lock.json\nbun.lock\n.gitignore\n";
  // Bash reads only the first of its login files that it finds.
  if (name === ".bash_profile" || name === ".bash_login") {
    const later = name === ".bash_profile" ? "~/.bash_login ~/.profile" : "~/.profile";
    return `${NOTE}for file in ${later}; do if [ -r "$file" ]; then . "$file"; break; fi; done\n`;
  }
  return SHELL_FILES.includes(name) || READ_AS_FILES.test(name) ? NOTE : blankFor(path);
}

/** Git would see a placeholder that is a file. These lines, in the repository's own list, have it ignored meanwhile. */
function exclusionOf(path: string): { file: string; lines: string } | undefined {
  const repository = findRepository(dirname(path));
  if (!repository || isWithin(repository.common, path) || path.includes("/.git/")) return undefined;
  const lines = `\n# A placeholder of orcr's sandbox: ${JSON.stringify(path)}\n${patternFor(repository, path)}\n`;
  return { file: excludeFileOf(repository), lines };
}

/** Whether its placeholder is an empty file, which git would take for a change if it tracks one by that name. */
export const isBlank = (path: string): boolean => contentFor(path) !== undefined && contentFor(path) === blankFor(path);

export function makePlaceholder(path: string): void {
  if (entryAt(path)) return;
  const content = contentFor(path);
  const exclusion = content !== undefined && exclusionOf(path);
  if (exclusion && entryAt(exclusion.file)?.isFile()) attempt(() => appendFileSync(exclusion.file, exclusion.lines));
  // Where we cannot make it, neither can a command.
  const make = () => (content === undefined ? mkdirSync(path) : writeFileSync(path, content, { flag: "wx" }));
  attempt(() => withRightsTo(dirname(path), make));
}

/** Whether a file holds only what its placeholder would. */
export const isPlaceholder = (path: string): boolean => textAt(path) !== undefined && textAt(path) === contentFor(path);

/** A placeholder that someone has since filled is theirs, and stays. */
export function removePlaceholder(path: string): void {
  const content = contentFor(path);
  withRightsTo(dirname(path), () => {
    if (content === undefined) attempt(() => rmdirSync(path));
    else if (isPlaceholder(path)) rmSync(path, { force: true });
  });
  const { file = "", lines = "" } = (content !== undefined && exclusionOf(path)) || {};
  const listed = textAt(file);
  // In place, so that other sandboxes' mounts on the file stay.
  if (listed?.includes(lines))
    attempt(() => {
      const rest = listed.replaceAll(lines, "");
      writeFileSync(file, rest, { flag: "r+" });
      truncateSync(file, Buffer.byteLength(rest));
    });
}
