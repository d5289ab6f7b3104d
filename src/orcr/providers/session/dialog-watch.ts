import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isGone } from "../../terminals/terminal.js";
import type { Follower } from "./follower.js";
import { DIALOG_DELAY_MS, type Gatekeeper } from "./gatekeeper.js";

const STARTING_POLL_MS = 40;
const POLL_MS = 500;

const trustFile = (dir: string) => join(dir, "trusted");

/** Lets whichever server sees the trust dialog say yes to it. */
export const markTrusted = (dir: string): void => writeFileSync(trustFile(dir), "");

/**
 * Dialogs fire no hook as they open or close, so the screen is read during start-up and while one is open. An agent
 * that is idle or at work is never polled from here.
 */
export function watchDialogs(follower: Follower, gatekeeper: Gatekeeper): void {
  const { driver, place } = follower;
  const unseenSince = new Map<string, number>();
  let watching = false;
  const isNeeded = () => {
    const { ready, dialog, requests } = follower.state;
    return !follower.over && (!ready || dialog !== undefined || requests.length > 0);
  };

  function checkRequests(dialogShows: boolean): void {
    for (const { file } of follower.state.requests) {
      if (dialogShows || !gatekeeper.hasDialog(file)) {
        unseenSince.delete(file);
        if (gatekeeper.hasDialog(file)) gatekeeper.shown.add(file);
        continue;
      }
      const since = unseenSince.get(file) ?? performance.now();
      unseenSince.set(file, since);
      // A refusal would be in the transcript by now, so a dialog that has gone was answered with a yes.
      const patience = gatekeeper.shown.has(file) ? POLL_MS / 2 : 4 * DIALOG_DELAY_MS;
      if (performance.now() - since > patience)
        follower.note({ type: "request_closed", file, by: "pane", allowed: true });
    }
  }

  async function look(): Promise<void> {
    const wasReady = follower.state.ready;
    const view = await follower.view();
    follower.read();
    const { ready, dialog, requests } = follower.state;
    if (ready !== wasReady || view.shows === "nothing") return;
    if (requests.length > 0) checkRequests(view.shows === "dialog");
    else if (view.shows === "dialog" && view.accept && !ready && existsSync(trustFile(place.dir))) {
      await place.terminal.press(place.id, [view.accept]);
    } else if (view.shows === "dialog") {
      if (view.kind !== dialog && isNeeded()) follower.note({ type: "dialog", kind: view.kind, detail: view.detail });
    } else if (!ready && !driver.announcesStart) follower.note({ type: "ready" });
    else if (dialog) follower.note({ type: "dialog_gone" });
  }

  async function watch(): Promise<void> {
    for (let looks = 0; isNeeded(); looks++) {
      const awaitsScreen = !follower.state.ready && !driver.announcesStart;
      if (await follower.until(() => !isNeeded(), awaitsScreen ? Math.min(STARTING_POLL_MS + looks, POLL_MS) : POLL_MS))
        break;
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
