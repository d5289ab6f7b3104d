import { EventEmitter } from "node:events";
import { appendFileSync, existsSync, type FSWatcher, watch } from "node:fs";
import { linesFrom } from "../../system/lines.js";
import { hasPane, journalOf, makeLaunchFolder } from "../../terminals/program.js";
import type { Place } from "../../terminals/terminal.js";
import type { Driver, View } from "../driver.js";
import type { Listener } from "../provider.js";
import { parseRecord } from "../text.js";
import { checkedPayload } from "./checked.js";
import { readPayload } from "./hook.js";
import { initialState, type Note, type State } from "./state.js";
import { Tracker } from "./tracker.js";

const TRANSCRIPT_RETRY_MS = 10;
const TRANSCRIPT_RETRY_MAX_MS = 250;

/** Follows a launch's journal, and its transcript while a turn is open, and hands the signals to the listener. */
export class Follower {
  state: State;
  closed = false;
  private readonly changes = new EventEmitter().setMaxListeners(0);
  private readonly journal: FSWatcher;
  private transcript?: { path: string; watcher: FSWatcher };
  private retry?: NodeJS.Timeout;
  private retries = 0;
  private reading = false;
  private lastScreen?: string | Promise<void>;

  constructor(
    readonly driver: Driver,
    readonly place: Place,
    readonly listener: Listener,
  ) {
    this.state = listener.cursor ? JSON.parse(listener.cursor) : initialState();
    makeLaunchFolder(place.dir);
    this.journal = watch(journalOf(place.dir), () => this.read()).on("error", listener.onError);
    queueMicrotask(() => {
      this.read();
      this.checkPane().catch(listener.onError);
    });
  }

  get over(): boolean {
    return this.closed || this.state.ended === true;
  }

  /** For a pane that went with no chance to say so. */
  async checkPane(): Promise<void> {
    if (!this.over && !(await hasPane(this.place))) this.append("lost");
  }

  async view(): Promise<View> {
    const view = this.driver.view(await this.place.terminal.screen(this.place.id));
    const { turn } = this.state;
    if (view.shows !== "input" || view.working || !turn || turn.lingering) return view;
    return { ...view, working: this.driver.isBusy?.(this.state) ?? false };
  }

  note(note: Note): void {
    this.append(`note ${JSON.stringify(note)}`);
  }

  onChange(react: () => void): void {
    this.changes.on("change", react);
  }

  /** Whether `condition` came to hold within `ms`. It gives up at once when there is nothing left to follow. */
  until(condition: () => boolean, ms: number): Promise<boolean> {
    return new Promise((resolve) => {
      const finish = () => {
        clearTimeout(timer);
        this.changes.off("change", check);
        resolve(condition());
      };
      const check = () => (condition() || this.over) && finish();
      const timer = setTimeout(finish, ms);
      this.changes.on("change", check);
      check();
    });
  }

  /** Takes in all that has happened. The state moves on only once the listener has taken the signals. */
  read(): void {
    if (this.over) return;
    if (this.reading) {
      queueMicrotask(() => this.read());
      return;
    }
    this.reading = true;
    try {
      const tracker = new Tracker(this.driver, structuredClone(this.state));
      this.readJournal(tracker);
      // Watching starts before reading, so that no write falls between the two.
      this.watchTranscript(tracker.state);
      if (!tracker.state.ended) tracker.readTranscript();
      if (tracker.signals.length > 0) this.listener.onSignals(tracker.signals, JSON.stringify(tracker.state));
      this.state = tracker.state;
      this.watchTranscript(this.state);
    } catch (error) {
      this.listener.onError(error);
    } finally {
      this.reading = false;
    }
    this.changes.emit("change");
  }

  close(): void {
    this.closed = true;
    this.journal.close();
    this.watchTranscript(this.state);
    this.changes.emit("change");
  }

  private append(line: string): void {
    if (this.over) return;
    appendFileSync(journalOf(this.place.dir), `${line}\n`);
    this.read();
  }

  private readJournal(tracker: Tracker): void {
    const { state } = tracker;
    for (const { text, end } of linesFrom(journalOf(this.place.dir), state.journalOffset)) {
      const [kind] = text.split(" ", 1);
      const rest = text.slice(`${kind} `.length);
      if (kind === "hook") tracker.hook(checkedPayload(readPayload(this.place.dir, rest)));
      if (kind === "note") tracker.note(parseRecord<Note>(rest) as Note);
      if (kind === "lost") tracker.end({ type: "lost" });
      if (kind === "exit") {
        if (typeof this.lastScreen !== "string") {
          this.lastScreen ??= this.takeLastScreen();
          return;
        }
        tracker.end({ type: "exited", code: Number(rest), screen: this.lastScreen });
      }
      state.journalOffset = end;
      if (state.ended) return;
    }
  }

  private async takeLastScreen(): Promise<void> {
    const screen = await this.place.terminal.screen(this.place.id).catch(() => "");
    this.lastScreen = screen.trim();
    this.read();
  }

  private watchTranscript(state: State): void {
    const path = state.turn && !state.ended && !this.closed ? state.transcript : undefined;
    clearTimeout(this.retry);
    if (path === this.transcript?.path) return;
    this.transcript?.watcher.close();
    this.transcript = undefined;
    if (path === undefined) return;
    if (existsSync(path)) {
      this.transcript = { path, watcher: watch(path, () => this.read()).on("error", this.listener.onError) };
    } else {
      // Neither the file nor its folder need exist before the first turn's first write.
      this.retry = setTimeout(
        () => this.read(),
        Math.min(TRANSCRIPT_RETRY_MS + this.retries++, TRANSCRIPT_RETRY_MAX_MS),
      );
    }
  }
}
