import { createInterface, type Interface, type Key } from "node:readline";
import { printable } from "../../../contract/text.js";

/** Output is drawn in batches, so that the terminal's work never holds up a turn. */
const DRAW_MS = 40;
/** Of more than this in one batch, only the end is drawn. No terminal would keep the rest. */
const MOST_DRAWN = 32_768;
/** What is redrawn must fit on the screen. */
const MOST_REDRAWN = 1000;

export interface PaneEvents {
  /** Enter, with what was typed or pasted before it. */
  submit(text: string): void;
  escape(): void;
  quit(): void;
}

/** What an attached person sees: the conversation, and under it one line to type in. */
export class PaneScreen {
  readonly #input: Interface;
  #undrawn = "";
  #timer: NodeJS.Timeout | undefined;
  #pasting = false;
  /** The finished lines of a paste. */
  #pasted: string[] = [];
  #label = "";
  #closed = false;

  constructor(events: PaneEvents) {
    const { stdin: input, stdout: output } = process;
    this.#input = createInterface({ input, output, terminal: true, escapeCodeTimeout: 50 });
    this.#input.on("close", () => {
      this.#closed = true;
      events.quit();
    });
    this.#input.on("line", (line) => {
      this.#pasted.push(line);
      if (!this.#pasting) events.submit(this.#pasted.splice(0).join("\n"));
      this.#drawSoon();
    });
    this.#input.on("SIGINT", () => {
      if (this.#input.line === "" && this.#pasted.length === 0) return events.escape();
      this.#pasted = [];
      this.#input.write(null, { ctrl: true, name: "e" });
      this.#input.write(null, { ctrl: true, name: "u" });
      this.#drawSoon();
    });
    input.on("keypress", (_text, { name }: Key) => {
      if (name === "paste-start" || name === "paste-end") this.#pasting = name === "paste-start";
      if (name === "escape" && !this.#pasting) events.escape();
    });
    // Asks the terminal to mark pastes, so that a newline in one does not send it.
    output.write("\x1b[?2004h");
  }

  /** Adds to the text that is streaming in. */
  stream(text: string): void {
    this.#undrawn += text;
    if (this.#undrawn.length > 2 * MOST_DRAWN) this.#undrawn = `…${this.#undrawn.slice(-MOST_DRAWN)}`;
    this.#drawSoon();
  }

  /** Shows `text` on lines of its own. With none, it ends the line that was streaming in. */
  show(text = ""): void {
    const begun = this.#undrawn !== "" && !this.#undrawn.endsWith("\n");
    this.stream(`${begun ? "\n" : ""}${text && `${text}\n`}`);
  }

  /** Sets what stands before the line that is typed in. */
  label(text: string): void {
    this.#label = text;
    this.#drawSoon();
  }

  draw(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const { stdout } = process;
    // One write wakes the terminal once.
    stdout.cork();
    // A line is drawn for good when it is whole, or has grown long. Until then it is redrawn as part of the prompt.
    if (this.#undrawn.length - this.#undrawn.lastIndexOf("\n") > MOST_REDRAWN) this.#undrawn += "\n";
    const cut = this.#undrawn.lastIndexOf("\n");
    if (cut >= 0) {
      const { rows } = this.#input.getCursorPos();
      const up = rows > 0 ? `\x1b[${rows}A` : "";
      // The line that is typed in is wiped, and given its rows again under the new text.
      stdout.write(`${up}\r\x1b[J${printable(this.#undrawn.slice(0, cut))}${"\n".repeat(rows + 1)}`);
      this.#undrawn = this.#undrawn.slice(cut + 1);
    }
    const unfinished = this.#undrawn && `${printable(this.#undrawn)}\n`;
    this.#input.setPrompt(`${unfinished}${this.#label}${this.#pasted.length > 0 ? " (more lines above)" : ""}> `);
    // From Node 24, a prompt after Ctrl+D throws.
    if (!this.#closed) this.#input.prompt(true);
    stdout.uncork();
  }

  #drawSoon(): void {
    this.#timer ??= setTimeout(() => this.draw(), DRAW_MS);
  }
}
