import { isGone } from "../../terminals/terminal.js";
import type { View } from "../driver.js";
import { isTrusted } from "../trust.js";
import type { Follower } from "./follower.js";
import { DIALOG_DELAY_MS, type Gatekeeper } from "./gatekeeper.js";
import { isWaiting, readPayload } from "./hook.js";

const QUICK_POLL_MS = 5;
/** A screen that is expected is seen late by at most this share of the time that it took to come. */
const LATENESS = 0.25;
const POLL_MS = 500;
/** How long a screen may trail the transcript in showing why a prompt was refused. */
const REFUSAL_DELAY_MS = 3000;

/**
 * Dialogs fire no hook as they open or close, so the screen is read during start-up and while one is open. An agent
 * that is idle or at work is never polled from here.
 */
export function watchDialogs(follower: Follower, gatekeeper: Gatekeeper): void {
  const { driver, place } = follower;
  const unseenSince = new Map<string, number>();
  let watching = false;
  const awaitsRefusal = () => follower.state.turn?.lingering === "refusal";
  const isNeeded = () => {
    const { ready, dialog, requests } = follower.state;
    return !follower.over && (!ready || dialog !== undefined || requests.length > 0 || awaitsRefusal());
  };

  function unseenFor(key: string): number {
    const since = unseenSince.get(key) ?? performance.now();
    unseenSince.set(key, since);
    return performance.now() - since;
  }

  function noteShown({ kind }: Extract<View, { shows: "dialog" }>): void {
    const { requests } = follower.state;
    const request = requests.find(({ file }) => gatekeeper.hasDialog(file));
    unseenSince.clear();
    // Among several requests the dialog could be any one's, unless orcr lets them through one at a time.
    if (!request || (requests.length > 1 && !driver.dialogKeys) || !(request.question || kind === "permission")) return;
    gatekeeper.shown.add(request.file);
    if (!request.shown) follower.note({ type: "request_shown", file: request.file });
  }

  /** A hook of the user's can answer before the dialog is seen, and orcr's own hook is then left waiting. */
  function mayHaveFlashed(file: string): boolean {
    if (!driver.hooksAnswerDialogs || readPayload(place.dir, file).agent_id) return false;
    return driver.mayHavePermissionHook?.(follower.state) ?? false;
  }

  /** A dialog that is not on screen is no yes: a background subagent's stays hidden for as long as its hook waits. */
  function checkUnseen({ approved, working, draft }: Extract<View, { shows: "input" }>): void {
    for (const { file, question, shown } of follower.state.requests) {
      if (!gatekeeper.hasDialog(file)) continue;
      const unseenMs = unseenFor(file);
      const isOverdue = unseenMs > 4 * DIALOG_DELAY_MS;
      // A draft can hide a dialog.
      const hasGone = shown && !draft && unseenMs > POLL_MS / 2;
      const hasRun = (approved && unseenMs > DIALOG_DELAY_MS) || (working && isOverdue);
      if (question) {
        if (hasGone || isOverdue) follower.note({ type: "request_closed", file, by: "pane", allowed: true });
      } else if (hasGone && approved) follower.note({ type: "request_started", file });
      else if (hasRun && !draft && mayHaveFlashed(file)) follower.note({ type: "request_answered", file });
      else if (isOverdue && ((hasGone && working) || !isWaiting(place.dir, file))) {
        follower.note({ type: "request_answered", file });
      } else if (isOverdue) gatekeeper.shown.delete(file);
    }
  }

  async function readRefusal(): Promise<void> {
    const screen = await place.terminal.screen(place.id);
    const words = driver.refusalOnScreen?.(screen);
    if (!awaitsRefusal() || (words === undefined && unseenFor("refusal") < REFUSAL_DELAY_MS)) return;
    follower.note({ type: "refusal_read", words });
  }

  async function look(): Promise<void> {
    if (awaitsRefusal()) return readRefusal();
    const wasReady = follower.state.ready;
    const view = await follower.view();
    follower.read();
    const { ready, announced, dialog, requests, plan } = follower.state;
    if (ready !== wasReady || view.shows === "nothing" || follower.answersPlan) return;
    if (requests.length > 0) return view.shows === "dialog" ? noteShown(view) : checkUnseen(view);
    if (view.shows === "dialog" && view.accept && !ready && isTrusted(place.dir)) {
      await place.terminal.press(place.id, [view.accept]);
      // The next key depends on what this one does to the screen.
      await follower.until(() => !isNeeded(), POLL_MS);
    } else if (view.shows === "dialog") {
      if (view.kind !== dialog && isNeeded()) follower.note({ type: "dialog", kind: view.kind, detail: view.detail });
    } else if (!ready && (announced || !driver.announcesStart)) follower.note({ type: "ready" });
    // A plan's dialog is drawn only after the end of its turn is.
    else if (dialog && !(plan && view.working)) follower.note({ type: "dialog_gone" });
  }

  /** What the screen is about to show, if anything: then it is read often at first. */
  function expected(): string | undefined {
    const { ready, announced, requests } = follower.state;
    if (!ready) return announced || !driver.announcesStart ? "input" : undefined;
    return awaitsRefusal() ? "refusal" : requests.find(({ file, shown }) => !shown && gatekeeper.hasDialog(file))?.file;
  }

  async function watch(): Promise<void> {
    for (let since = 0, last: string | undefined; isNeeded(); ) {
      const now = expected();
      if (now !== last) since = performance.now();
      last = now;
      const pause = Math.min(now ? QUICK_POLL_MS + LATENESS * (performance.now() - since) : POLL_MS, POLL_MS);
      if (await follower.until(() => !isNeeded() || (now === undefined && expected() !== now), pause)) continue;
      await look().catch((error) => {
        if (follower.over) return undefined;
        return isGone(error) ? follower.checkPane() : follower.listener.onError(error);
      });
    }
  }

  follower.onChange(() => {
    if (watching || !isNeeded()) return;
    watching = true;
    watch()
      .catch(follower.listener.onError)
      .finally(() => {
        watching = false;
        unseenSince.clear();
        gatekeeper.shown.clear();
        if (isNeeded()) follower.read();
      });
  });
}
