import { EventEmitter } from "node:events";
import { appendFileSync, type FSWatcher, watch } from "node:fs";
import { connect } from "node:net";
import { invalidRequest, messageOf } from "../../contract/errors.js";
import type { Decision, ToolCall } from "../../contract/tool-call.js";
import { loadBounds } from "../../permissions/bounds.js";
import { judge } from "../../permissions/judge.js";
import { linesFrom } from "../../system/lines.js";
import { endProgram, hasPane, journalOf, makeLaunchFolder } from "../../terminals/program.js";
import type { Place } from "../../terminals/terminal.js";
import { markGuarded } from "../bounds.js";
import { type AgentSession, type Listener, ProviderError } from "../provider.js";
import type { Signal } from "../signal.js";
import { parseRecord } from "../text.js";
import { HostLink, type HostMethods, hostSocket, LinkClosedError, type ListenerMethods } from "./link.js";

/** How far the journal has been read, and what must be remembered of it. As JSON it is the cursor. */
interface JournalPosition {
  offset: number;
  listening?: boolean;
  /** The id of the last prompt that the host took. */
  delivered?: string;
  /** Why the host gave up on the program. */
  fault?: string;
  ended?: boolean;
}

/** The server's end of a host. Signals come from the journal, ready made; commands go over the host's socket. */
export class HostSession implements AgentSession {
  #position: JournalPosition;
  #closed = false;
  #link: HostLink<HostMethods> | undefined;
  #lastScreen: string | Promise<void> | undefined;
  readonly #journal: FSWatcher;
  readonly #changes = new EventEmitter().setMaxListeners(0);

  constructor(
    private readonly place: Place,
    private readonly listener: Listener,
  ) {
    this.#position = listener.cursor ? JSON.parse(listener.cursor) : { offset: 0 };
    makeLaunchFolder(place.dir);
    this.#journal = watch(journalOf(place.dir), () => this.#read()).on("error", listener.onError);
    queueMicrotask(() => {
      this.#read();
      this.#checkPane().catch(listener.onError);
    });
  }

  get #over(): boolean {
    return this.#closed || this.#position.ended === true;
  }

  async deliver(prompt: { id: string; text: string; raw?: boolean }): Promise<void> {
    const isTaken = () => this.#position.delivered === prompt.id;
    await this.#until(() => this.#position.listening === true);
    if (!isTaken()) await this.#connected()?.call("prompt", prompt).catch(unlessClosed);
    await this.#until(isTaken);
    if (!isTaken()) throw new ProviderError("not_delivered", "The agent ended before it took the prompt.");
  }

  async interrupt(): Promise<void> {
    await this.#connected()?.call("interrupt").catch(unlessClosed);
  }

  async answer(request: string, decision: Decision): Promise<boolean> {
    const answered = await this.#connected()?.call("answer", request, decision).catch(unlessClosed);
    this.#read();
    return answered ?? false;
  }

  async answerQuestions(answers: string[][]): Promise<boolean> {
    const answering = this.#connected()?.call("answerQuestions", answers).catch(unlessClosed);
    const answered = await answering?.catch((error) => Promise.reject(invalidRequest(messageOf(error))));
    this.#read();
    return answered ?? false;
  }

  guard(guarded: boolean): void {
    if (!this.#closed) markGuarded(this.place.dir, guarded);
  }

  /** The pane shows every request, whoever looks. */
  attend(): void {}

  async stop({ graceMs }: { graceMs: number }): Promise<void> {
    const { ended } = this.#position;
    this.disconnect();
    await endProgram(this.place, ended ? 0 : graceMs);
  }

  disconnect(): void {
    this.#closed = true;
    this.#journal.close();
    this.#link?.socket.destroy();
    this.#changes.emit("change");
  }

  /** The link to the host, if there can be one. What is sent before it has connected waits in the socket. */
  #connected(): HostLink<HostMethods> | undefined {
    if (this.#over || !this.#position.listening) return undefined;
    if (this.#link && !this.#link.socket.destroyed) return this.#link;
    const methods: ListenerMethods = { gate: (call) => this.#gate(call) };
    this.#link = new HostLink(connect(hostSocket(this.place.dir)), methods);
    this.#link.socket.on("close", () => void this.#checkPane().catch(this.listener.onError));
    return this.#link;
  }

  async #gate(call: ToolCall) {
    // The call's turn is stored first.
    this.#read();
    return this.listener.gate?.(call) ?? judge(call, loadBounds(this.place.dir));
  }

  /** For a pane that went with no chance to say so. */
  async #checkPane(): Promise<void> {
    if (this.#over || (await hasPane(this.place)) || this.#over) return;
    appendFileSync(journalOf(this.place.dir), "lost\n");
  }

  /** Resolves when `condition` holds, or there is nothing left to follow. */
  async #until(condition: () => boolean): Promise<void> {
    while (!condition() && !this.#over) await EventEmitter.once(this.#changes, "change");
  }

  /** The position moves on only once the listener has taken the signals. */
  #read(): void {
    if (this.#over) return;
    try {
      const position = { ...this.#position };
      const signals = [...this.#signalsFrom(position)];
      if (signals.length > 0) this.listener.onSignals(signals, JSON.stringify(position));
      const begins = position.listening && !this.#link;
      this.#position = position;
      if (begins) this.#connected();
    } catch (error) {
      this.listener.onError(error);
    }
    this.#changes.emit("change");
  }

  *#signalsFrom(position: JournalPosition): Generator<Signal> {
    for (const { text, end } of linesFrom(journalOf(this.place.dir), position.offset)) {
      const [kind] = text.split(" ", 1);
      const rest = text.slice(`${kind} `.length);
      if (kind === "listening") position.listening = true;
      if (kind === "fault") position.fault = parseRecord<{ message: string }>(rest).message;
      if (kind === "lost") yield { type: "lost" };
      if (kind === "signal") {
        const signal = parseRecord<Signal>(rest);
        if (signal.type === "prompt") position.delivered = signal.delivery ?? position.delivered;
        if (signal.type) yield signal as Signal;
      }
      if (kind === "exit") {
        this.#lastScreen ??= this.#takeLastScreen();
        if (typeof this.#lastScreen !== "string") return;
        yield { type: "exited", code: Number(rest), screen: this.#lastScreen, reason: position.fault };
      }
      position.offset = end;
      position.ended = kind === "exit" || kind === "lost";
      if (position.ended) return;
    }
  }

  async #takeLastScreen(): Promise<void> {
    this.#lastScreen = (await this.place.terminal.screen(this.place.id).catch(() => "")).trim();
    this.#read();
  }
}

/** A host that has gone says so through the journal. */
function unlessClosed(error: unknown): undefined {
  if (!(error instanceof LinkClosedError)) throw error;
}
