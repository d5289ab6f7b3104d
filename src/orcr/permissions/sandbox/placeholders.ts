// A mount can guard only what exists. So while commands run, a harmless placeholder stands at each guarded path that
// does not.
import { mkdirSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { attempt, entryAt, textAt } from "./disk.js";
import { SHELL_FILES } from "./never-written.js";

const NOTE = "# A placeholder of orcr's sandbox. It goes when the sandbox's commands end.\n";
/** Git and tmux fail on a folder by such a name. */
const READ_AS_FILES = /^(config(\..+)?|.*\.gitconfig.*|exclude|\.tmux\.conf)$/;

/** A program that runs in the sandbox whole reads these while they stand. */
const PROGRAM_FILES =
  /\/(settings|trustedFolders|(\w+-)?config)\.json$|\/(GEMINI|QWEN|copilot-instructions)\.md$|\/\.(gemini|qwen)\/\.env$/;

/** What to put in a placeholder that must be a file. Any other is an empty folder, which git does not see. */
function contentFor(path: string): string | undefined {
  const name = basename(path);
  if (name === "commondir") return ".\n";
  if (name === ".claude.json") return "{}\n";
  if (PROGRAM_FILES.test(path)) return name.endsWith(".json") ? "{}\n" : "";
  // Bash reads only the first of its login files that it finds.
  if (name === ".bash_profile" || name === ".bash_login") {
    const later = name === ".bash_profile" ? "~/.bash_login ~/.profile" : "~/.profile";
    return `${NOTE}for file in ${later}; do if [ -r "$file" ]; then . "$file"; break; fi; done\n`;
  }
  return SHELL_FILES.includes(name) || READ_AS_FILES.test(name) ? NOTE : undefined;
}

export function makePlaceholder(path: string): void {
  const content = contentFor(path);
  // Where we cannot make it, neither can a command.
  if (!entryAt(path))
    attempt(() => (content === undefined ? mkdirSync(path) : writeFileSync(path, content, { flag: "wx" })));
}

/** A placeholder that someone has since filled is theirs, and stays. */
export function removePlaceholder(path: string): void {
  const content = contentFor(path);
  if (content === undefined) attempt(() => rmdirSync(path));
  else if (textAt(path) === content) rmSync(path, { force: true });
}
