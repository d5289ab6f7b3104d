import type { Key } from "../../terminals/terminal.js";
import type { View } from "../driver.js";
import { ProviderError } from "../provider.js";
import { pasteable } from "../text.js";
import type { Follower } from "./follower.js";
import type { Gatekeeper } from "./gatekeeper.js";

const LOOK_MS = 100;
/** How long a prompt may take to be confirmed before the screen is checked for a dropped Enter. */
const CONFIRM_MS = 400;
/** How long an idle program with an empty input box may say nothing of a prompt. */
const SILENCE_MS = 20_000;
/** The same for a raw command, most of which start no turn. */
const COMMAND_SILENCE_MS = 800;
/** How long a screen must look idle before a raw command: it may not yet have drawn a turn that has just ended. */
const COMMAND_IDLE_MS = 600;
/** How long a prompt that an earlier server typed, or that met a dialog, may still be on its way. */
const IN_FLIGHT_MS = 5000;
/** Long enough for the first key to show, since two escapes in a row open a menu. */
const LEAVE_AGAIN_MS = 2000;
/** How long a screen that orcr does not know may keep a prompt waiting before a person is told. */
const UNKNOWN_SCREEN_MS = 10_000;
/** How long a screen may go on showing a turn that was interrupted. */
const INTERRUPT_LAG_MS = 3000;
const MAX_TRIES = 8;
const CLEAR_LOOKS = 10;

type Prompt = { id: string; text: string; raw?: boolean };
type InputView = Extract<View, { shows: "input" }>;

/** Types prompts in a pane, and sees that the program takes them. */
export class Keyboard {
  private covered?: { since: number; leftAt: number };

  constructor(
    private readonly follower: Follower,
    private readonly gatekeeper: Gatekeeper,
  ) {}

  async deliver({ id, text, raw = false }: Prompt): Promise<void> {
    const { follower } = this;
    const confirmed = () => follower.state.delivered === id;
    await Promise.resolve();
    follower.read();
    this.covered = undefined;
    const { typed } = follower.state;
    if (typed?.id === id) {
      // An earlier server died while typing. The prompt is either submitted, or whole or in part in the input box.
      await follower.until(confirmed, Math.max(CONFIRM_MS, IN_FLIGHT_MS - Math.max(0, Date.now() - typed.at)));
      while (follower.state.turn && !confirmed() && !follower.over) await follower.until(confirmed, LOOK_MS);
    }

    do await this.type({ id, text, raw }, confirmed);
    while (!(await this.confirm(confirmed, raw ? text : undefined)));
  }

  private async type({ id, text, raw }: Required<Prompt>, confirmed: () => boolean): Promise<void> {
    const { follower } = this;
    const { driver, place } = follower;
    const begunAt = performance.now();
    let idleSince = begunAt;
    for (let sent = false, looks = 0, clears = 0; !sent && !confirmed(); looks++) {
      sent = await this.atInput(async ({ draft, working }) => {
        if (confirmed()) return true;
        const { turn } = follower.state;
        if (working || turn) idleSince = performance.now();
        // The keys that clear the box could interrupt the work, and commands are refused until it shows as ended.
        if (draft && (working || turn)) return false;
        if (raw && !turn && performance.now() - idleSince < COMMAND_IDLE_MS) return false;
        // A screen that still shows the last turn may have that turn's dialog yet to draw.
        if (driver.screenLags && working && !turn) return false;
        // Codex would take the prompt for steering: it runs it, and the interrupt then puts it back in the box.
        const isStopping = working && !turn && follower.state.wasInterrupted;
        if (isStopping && performance.now() - begunAt < INTERRUPT_LAG_MS) return false;
        if (draft && !(await this.clear())) {
          if (++clears > MAX_TRIES) this.fail("The input box holds text that could not be cleared.");
          return false;
        }
        follower.note({ type: "typed", id, at: Date.now() });
        await (raw
          ? place.terminal.paste(place.id, [pasteable(text)], this.submitKeys())
          : driver.type(pasteable(text), place));
        return true;
      });
      if (!sent) await this.pause(Math.min(10 + 2 * looks, CONFIRM_MS), confirmed);
    }
  }

  /** False if a dialog opened just as the prompt was typed, and took it. */
  private async confirm(confirmed: () => boolean, command: string | undefined): Promise<boolean> {
    const { follower } = this;
    let enters = 0;
    let firstSeen: View["shows"] = "nothing";
    let quietSince = performance.now();
    while (!(await this.pause(CONFIRM_MS * (enters + 1), confirmed))) {
      const view = await follower.view();
      if (view.shows !== "nothing") this.covered = undefined;
      // A dialog during a turn is a tool call's, and came after the prompt.
      if (firstSeen === "nothing") firstSeen = follower.state.turn ? "input" : view.shows;
      const quietMs = performance.now() - quietSince;
      if (view.shows === "input" && view.draft) {
        if (enters === MAX_TRIES) this.fail("The prompt stayed in the input box.");
        if (await this.submitAgain(confirmed)) enters++;
        quietSince = performance.now();
      } else if (await this.isOccupied(view, command !== undefined, confirmed)) quietSince = performance.now();
      else if (command !== undefined) {
        if (quietMs > COMMAND_SILENCE_MS) follower.note({ type: "command_ran", text: command });
      } else if (firstSeen === "dialog" && quietMs > IN_FLIGHT_MS) return confirmed();
      else if (quietMs > SILENCE_MS && !confirmed()) {
        this.fail("The program did not take the prompt. One of its own hooks may have refused it.");
      }
    }
    return true;
  }

  private submitAgain(confirmed: () => boolean): Promise<boolean> {
    const { terminal, id } = this.follower.place;
    return this.atInput(async ({ draft }) => {
      if (!draft || confirmed()) return false;
      await terminal.press(id, this.submitKeys());
      return true;
    });
  }

  /**
   * Whether the program has reason not to have taken the prompt yet: one typed mid-turn may be taken up only when the
   * current step ends. Whatever covers the box after a raw command is that command's own.
   */
  private async isOccupied(view: View, raw: boolean, confirmed: () => boolean): Promise<boolean> {
    if (view.shows === "input") return view.working;
    if (raw) return false;
    if (this.follower.state.turn || confirmed()) return true;
    await (view.shows === "dialog" ? this.awaitPerson(view) : this.uncover(undefined));
    return true;
  }

  private submitKeys(): Key[] {
    const { driver, place } = this.follower;
    return driver.submitKeys?.(place.dir) ?? ["enter"];
  }

  private async awaitPerson({ kind, detail }: Extract<View, { shows: "dialog" }>): Promise<void> {
    const { follower } = this;
    if (follower.state.dialog !== kind) follower.note({ type: "dialog", kind, detail });
    await follower.until(() => !follower.state.dialog, SILENCE_MS);
  }

  /** Runs `act` only if the input box has the keyboard, and keeps dialogs from opening meanwhile. */
  private atInput(act: (input: InputView) => Promise<boolean>): Promise<boolean> {
    const { follower, gatekeeper } = this;
    const attempt = async () => {
      if (!follower.state.ready || gatekeeper.expectsDialog()) return false;
      const view = await follower.view();
      if (view.shows === "nothing" && !follower.state.turn) await this.uncover(view.leave);
      else this.covered = undefined;
      if (view.shows === "dialog") await this.awaitPerson(view);
      return view.shows === "input" && !follower.over && act(view);
    };
    const acting = attempt();
    gatekeeper.typing = acting.catch(() => {});
    return acting;
  }

  /** Closes a search or viewer that was left open, and reports a screen that stays in the way. */
  private async uncover(leave: Key | undefined): Promise<void> {
    const { follower } = this;
    const now = performance.now();
    this.covered ??= { since: now, leftAt: Number.NEGATIVE_INFINITY };
    if (now - this.covered.since > UNKNOWN_SCREEN_MS) {
      if (!follower.state.dialog) await follower.reportUnknownScreen();
    } else if (leave && now - this.covered.leftAt > LEAVE_AGAIN_MS) {
      this.covered.leftAt = now;
      await follower.place.terminal.press(follower.place.id, [leave]);
    }
  }

  /** Whether the box is now known to be empty. */
  private async clear(): Promise<boolean> {
    const { follower } = this;
    if ((await follower.driver.clear(follower.place)) === "empty") return true;
    for (let looks = 0; looks < CLEAR_LOOKS; looks++) {
      const view = await follower.view();
      if (view.shows === "input" && !view.draft) return true;
      await this.pause(LOOK_MS, () => false);
    }
    return false;
  }

  private async pause(ms: number, confirmed: () => boolean): Promise<boolean> {
    if (await this.follower.until(confirmed, ms)) return true;
    return this.follower.over && this.fail("The agent ended, or was let go, before it took the prompt.");
  }

  private fail(message: string): never {
    this.follower.note({ type: "not_delivered" });
    throw new ProviderError("not_delivered", message);
  }
}
