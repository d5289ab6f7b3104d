import type { BlockedKind } from "../../contract/agent.js";
import type { View } from "../driver.js";
import { dialogText, lastLines } from "../text.js";

/** The input box, and below it the status line, which starts with the folder as the launch asks. */
const INPUT_BOX = /^\n›(?! \d+\. )[\s\S]*\n {2}[/~]/;
const STATUS = /\(\d.* • esc to interrupt\)/;
const CHOICE = /^\s*[›>] \d+\. |(enter|esc)( to)? (confirm|cancel|continue|close|go back|back|quit|submit)/im;

const PLAN_DIALOG = /^([› ]) 1\. Yes, implement this plan/m;

const DIALOGS: [RegExp, BlockedKind][] = [
  [/Trust this folder\?|Do you trust/, "trust"],
  [/Sign in with ChatGPT/, "login"],
  [/Would you like to |Do you want to approve|Allow .* to run/, "permission"],
  [/submit answer|submit all/i, "question"],
];

/** At the highest efforts the input box has an arrow of its own. */
const withPlainArrow = (screen: string) => screen.replace(/^»/gm, "›");

export function viewCodex(drawn: string): View {
  const screen = withPlainArrow(drawn);
  const box = screen.lastIndexOf("\n›");
  const footer = lastLines(screen, 1);
  if (footer.startsWith("  reverse-i-search:")) return { shows: "nothing", leave: "escape" };
  if (INPUT_BOX.test(screen.slice(box)) && !CHOICE.test(footer)) {
    const draft = !/^\n›\s*(Ask Codex to do anything)?\s*\n(─|\n)/.test(screen.slice(box));
    // The hint moves from above the box to the footer while an answer streams in.
    const working = STATUS.test(lastLines(screen.slice(0, box), 8)) || footer.includes("esc to interrupt");
    const approved = screen.match(/^(?:› |[✔✗] You )(?!Ask Codex)\w*/gm)?.at(-1) === "✔ You approved";
    return { shows: "input", draft, working, approved };
  }
  const tail = lastLines(screen, 25);
  if (!CHOICE.test(lastLines(screen, 10))) return { shows: "nothing" };
  const [, arrow] = PLAN_DIALOG.exec(lastLines(screen, 10)) ?? [];
  if (arrow)
    return { shows: "dialog", kind: "question", detail: dialogText(screen), accept: arrow === "›" ? "enter" : "up" };
  const kind = DIALOGS.find(([pattern]) => pattern.test(tail))?.[1] ?? "unknown";
  return { shows: "dialog", kind, detail: dialogText(screen) };
}

/** What a hook said of the latest prompt, which is the last thing above the input box that starts with an arrow. */
export function refusalInCodex(drawn: string): string | undefined {
  const view = viewCodex(drawn);
  if (view.shows !== "input" || view.working) return undefined;
  const sincePrompt = withPlainArrow(drawn).split("\n›").at(-2) ?? "";
  const [, words] = /^• (?:Blocked by hook|Hook stopped).*((?:\n {2}[└ ] .*)*)/m.exec(sincePrompt) ?? [];
  return words?.replace(/\n {2}[└ ] /g, " ").trim();
}
