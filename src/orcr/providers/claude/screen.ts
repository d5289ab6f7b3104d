import type { View } from "../driver.js";
import { dialogText, lastLines } from "../text.js";

/** The input box lies between two rules. A dialog's choices use the same arrow, but are indented. */
const INPUT_BOX = /^─.*(?:\n[❯!]|↑ \d+ more.*\n)(.*(?:\n(?!─).*)*)\n─.*((?:\n(?![─▔]).*)*)$(?![\s\S])/m;
const DIALOG_HINT = /(enter|esc) to (confirm|cancel|select|close|continue|exit|go back)|^ +❯ /im;
/** Its heading, or its yes if the heading has scrolled away. */
const TRUST = /^[ ❯\d.]*(?:Trust|Yes, (?:I )?trust) ((?:this|every) [\w ,]+)\??$/m;
const SPINNER = /^[·✢✳✶✻✽*] .*(…|Retrying|Waiting for).*\n(?: .*\n|\n)*─{8}.*\n❯/m;
const EMPTY = /^\s*(Try ".*"|Press up to edit queued messages.*)?\s*$/;
/** The transcript records the start of only those calls that can change something. */
const RUNNING = /^ {5}\(ctrl\+b.* to run in background\)$/m;
const SEARCH = /^ {2}(search prompts|no matching prompt):/m;

/** After a typed `!` the box looks empty, but runs whatever it is given as a command. */
export const isShellMode = (screen: string): boolean => /^─.*\n!/.test(INPUT_BOX.exec(screen)?.[0] ?? "");

export function viewClaude(screen: string): View {
  const [, draft, footer = ""] = INPUT_BOX.exec(screen) ?? [];
  if (SEARCH.test(footer)) return { shows: "nothing", leave: "escape" };
  if (draft !== undefined) {
    const working = footer.includes("esc to interrupt") || SPINNER.test(screen);
    return {
      shows: "input",
      draft: !EMPTY.test(draft) || isShellMode(screen),
      working,
      approved: RUNNING.test(screen),
    };
  }
  if (/^ {2}Showing detailed transcript/m.test(lastLines(screen, 3))) return { shows: "nothing", leave: "escape" };
  const tail = lastLines(screen, 20);
  const [, subject] = TRUST.exec(tail) ?? [];
  if (subject) {
    const detail = `Claude Code asks whether to trust ${subject}.`;
    // Only a person may trust more than the folder's own project, such as their whole home.
    if (subject !== "this folder" && subject !== "this repository") return { shows: "dialog", kind: "trust", detail };
    return { shows: "dialog", kind: "trust", detail, accept: /❯ (\d\. )?Yes/.test(tail) ? "enter" : "down" };
  }
  if (/^ *(\d+ new MCP servers|New MCP server) found in /m.test(screen)) {
    return { shows: "dialog", kind: "trust", detail: "Claude Code asks whether to trust this project's MCP servers." };
  }
  if (/login method|custom API key|Paste code here|Choose the text style/i.test(tail)) {
    return { shows: "dialog", kind: "login", detail: "Claude Code needs you to finish its set-up and log in." };
  }
  if (!DIALOG_HINT.test(lastLines(screen, 8))) return { shows: "nothing" };
  return {
    shows: "dialog",
    kind: /Do you want to /.test(tail) ? "permission" : "unknown",
    detail: dialogText(screen),
  };
}
