import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { shellWord } from "../../system/executable.js";
import type { Environment } from "../../system/markers.js";
import { sleep } from "../../system/timers.js";
import type { Place } from "../../terminals/terminal.js";
import { ProviderError } from "../provider.js";
import { parseRecord, textIn } from "../text.js";
import { claudeKeys } from "./keys.js";
import { isShellMode, viewClaude } from "./screen.js";

const EDITOR_TIMEOUT_MS = 20_000;
const ONLY_X = /^[❯!]\sx\s*\n─/m;
const LONGEST_PASTE = 700;
/** A paste of these is changed: tabs to spaces, an image's path to the image, many lines to an untrusted attachment. */
const CHANGED_BY_PASTE = /[\t\p{Cf}]|\n.*\n|\.(png|jpe?g|gif|webp)\b/isu;
/** No space or invisible character in front makes these text. A path with a second slash is no command. */
const COMMAND = /^\s*(\/[^\s/]*(\s|$)|(exit|quit|:w?q!?)\s*$)/i;

/**
 * Claude Code takes text unchanged from the editor that Ctrl+G opens. This stand-in hands over a waiting prompt, and
 * otherwise is the user's own editor.
 */
export function installEditor(dir: string, env: Environment, configFolder: string): string {
  const own = { ...env, ...parseRecord<{ env: Environment }>(textIn(join(configFolder, "settings.json"))).env };
  const path = join(dir, "editor");
  const prompt = shellWord(join(dir, "prompt"));
  const script = `#!/bin/sh
PATH=$PATH:/usr/bin:/bin
case $1 in */claude-prompt-*) [ -e ${prompt} ] && cat ${prompt} >"$1" && exec rm ${prompt} ;; esac
exec ${own.VISUAL || own.EDITOR || "vi"} "$@"
`;
  writeFileSync(path, script, { mode: 0o700 });
  return path;
}

async function throughEditor(text: string, { terminal, id, dir }: Place, shows = /^/): Promise<void> {
  const prompt = join(dir, "prompt");
  writeFileSync(prompt, text, { mode: 0o600 });
  try {
    await terminal.press(id, claudeKeys("chat:externalEditor", dir));
    for (const deadline = performance.now() + EDITOR_TIMEOUT_MS; performance.now() < deadline; await sleep(5)) {
      const screen = existsSync(prompt) ? "" : await terminal.screen(id);
      const view = viewClaude(screen);
      if (view.shows === "input" && view.draft && shows.test(screen)) return;
    }
    throw new ProviderError("not_delivered", "Claude Code did not take the prompt from its editor.");
  } finally {
    rmSync(prompt, { force: true });
  }
}

/**
 * Ctrl+C would do, but twice in quick succession it quits, so it is kept for vim's normal mode, where a backspace
 * deletes nothing. The editor cannot leave the box empty.
 */
export async function clearInClaude(place: Place): Promise<"empty" | undefined> {
  await throughEditor("x", place, ONLY_X);
  // The second backspace leaves shell mode.
  for (const keys of [["backspace", "backspace"], ["ctrl+c"]] as const) {
    await place.terminal.press(place.id, keys);
    for (let looks = 0; looks < 100; looks++) {
      const screen = await place.terminal.screen(place.id);
      if (!ONLY_X.test(screen) && !isShellMode(screen)) return "empty";
      await sleep(10);
    }
  }
  return undefined;
}

export async function typeInClaude(prompt: string, place: Place): Promise<void> {
  const start = COMMAND.test(prompt) ? "\\" : /^(!|<task-notification>)/.test(prompt) ? " " : "";
  // A last word that opens a menu, or a last backslash, would take the Enter.
  const end = /([@/#:]\S*|\\)$/.test(prompt.slice(-LONGEST_PASTE)) ? " " : "";
  const text = start + prompt + end;
  const needsEditor = text.length > LONGEST_PASTE || CHANGED_BY_PASTE.test(text);
  if (needsEditor) await throughEditor(text, place);
  await place.terminal.paste(place.id, needsEditor ? [] : [text], claudeKeys("chat:submit", place.dir));
}
