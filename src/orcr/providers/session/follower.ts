import { EventEmitter } from "node:events";
import { appendFileSync, type FSWatcher, statSync, watch } from "node:fs";
import { join } from "node:path";
import { linesFrom } from "../../system/lines.js";
import { hasPane, journalOf, makeLaunchFolder } from "../../terminals/program.js";
import type { Place } from "../../terminals/terminal.js";
import type { Driver, View } from "../driver.js";
import type { Listener } from "../provider.js";
import { dialogText, parseRecord } from "../text.js";
import { checkedPayload } from "./checked.js";
import { FileWatch } from "./file-watch.js";
import { readPayload } from "./hook.js";
import { initialState, type Note, type SessionState } from "./state.js";
import { Tracker } from "./tracker.js";

/** Follows a launch's journal, and its transcripts while a turn is open, and hands the signals to the listener. */
export class Follower {
  state: SessionState;
  closed = false;
  /** While orcr answers a plan, its block lasts until the prompt that follows, and so no other prompt gets in first. */
  answersPlan = false;
  private readonly changes = new EventEmitter().setMaxListeners(0);
  private readonly journal: FSWatcher;
  private readonly transcripts: FileWatch;
  private reading = false;
  private lastScreen?: string | Promise<void>;

  constructor(
    readonly driver: Driver,
    readonly place: Place,
    readonly listener: Listener,
  ) {
    this.state = listener.cursor ? JSON.parse(listener.cursor) : initialState();
    makeLaunchFolder(place.dir);
    this.transcripts = new FileWatch(() => this.read(), listener.onError);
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
    if (view.shows !== "input" || view.working || !turn) return view;
    if (turn.lingering && turn.lingering !== "follow_up") return view;
    return { ...view, working: this.driver.isBusy?.(this.state) ?? false };
  }

  async reportUnknownScreen(): Promise<void> {
    const screen = dialogText(await this.place.terminal.screen(this.place.id));
    this.note({ type: "dialog", kind: "unknown", detail: `orcr does not know this screen:\n${screen}` });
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
      this.watchTranscripts(tracker.state);
      if (!tracker.state.ended) tracker.readTranscript();
      if (tracker.signals.length > 0) this.listener.onSignals(tracker.signals, JSON.stringify(tracker.state));
      this.state = tracker.state;
      this.watchTranscripts(this.state);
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
    this.watchTranscripts(this.state);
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
      if (kind === "hook") tracker.hook(checkedPayload(readPayload(this.place.dir, rest)), this.timeOf(rest));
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

  /** When a hook wrote its payload. */
  private timeOf(file: string): number {
    if (file.includes("\0")) return 0;
    return Math.floor(statSync(join(this.place.dir, "in", file), { throwIfNoEntry: false })?.mtimeMs ?? 0);
  }

  private watchTranscripts({ turn, transcript, subagentTranscripts = [], ended }: SessionState): void {
    const ofSubagents = subagentTranscripts.map(({ path }) => path);
    // A file that is missing is polled for, which an idle agent must not be.
    const paths = turn && transcript ? [transcript, ...ofSubagents] : ofSubagents.filter(Boolean);
    this.transcripts.set(ended || this.closed ? [] : paths);
  }
}
