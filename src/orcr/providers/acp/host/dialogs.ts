import type { BlockedKind } from "../../../contract/agent.js";
import type { Question } from "../../../contract/schemas/agent.js";
import { shorten } from "../../../contract/text.js";
import type { Signal } from "../../signal.js";
import type { Journal } from "./journal.js";
import type { PaneScreen } from "./pane.js";

/** A key that comes this soon after a dialog was meant for whatever was there before. */
const SETTLE_MS = 400;
const DETAIL_LENGTH = 2000;

/** Something that waits for a person. */
export interface HostDialog {
  kind: BlockedKind;
  detail: string;
  /** Shown under the detail, in the pane alone. */
  more?: string;
  /** What the keys do. */
  keys: string;
  /** Takes what was typed before Enter. False leaves that to be a prompt. */
  submit?(text: string): boolean;
  escape?(): void;
  questions?: Question[];
  /** Takes orcr's answers to `questions`. Throws if one will not do. */
  answer?(answers: string[][]): void;
}

/** The open dialogs. The oldest is on show and takes the keys, and the agent is blocked until the last has gone. */
export class Dialogs {
  readonly #open: HostDialog[] = [];
  #shownAt = 0;
  #label = "";

  constructor(
    private readonly journal: Journal,
    private readonly pane: PaneScreen,
  ) {}

  get current(): HostDialog | undefined {
    return this.#open[0];
  }

  /** Whether the current dialog has been on show for long enough that a key can be an answer to it. */
  get settled(): boolean {
    return performance.now() - this.#shownAt > SETTLE_MS;
  }

  /** Sets what the input line says while no dialog is open. */
  label(text: string): void {
    this.#label = text;
    if (!this.current) this.pane.label(text);
  }

  /** `signals` are sent first, together with the block. */
  open(dialog: HostDialog, ...signals: Signal[]): void {
    this.#open.push(dialog);
    this.journal.signal(...signals, ...(this.#open.length === 1 ? [this.#advance()] : []));
  }

  /** Does nothing to a dialog that is not open. */
  close(dialog: HostDialog, ...signals: Signal[]): void {
    const at = this.#open.indexOf(dialog);
    if (at < 0) return;
    this.#open.splice(at, 1);
    this.journal.signal(...signals, ...(at === 0 ? [this.#advance()] : []));
  }

  #advance(): Signal {
    const { current, pane } = this;
    pane.label(current ? `[${current.kind}] ${current.keys} ` : this.#label);
    if (!current) return { type: "unblocked" };
    pane.show(current.detail);
    pane.show(current.more);
    pane.draw();
    this.#shownAt = performance.now();
    const { kind, detail, questions } = current;
    return { type: "blocked", kind, detail: shorten(detail, DETAIL_LENGTH), questions, takesPrompts: false };
  }
}
