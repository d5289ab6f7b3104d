import { isKeyRelease, ProcessTerminal, parseKey } from "@earendil-works/pi-tui";
import type { Size } from "./panel.js";

// The alternate screen, and no wrapping: a terminal that measures a character differently then spoils only that row.
const ENTER = "\x1b[?1049h\x1b[?7l";
const LEAVE = "\x1b[?7h\x1b[?1049l";

/** As tmux, screen and the Linux console send them. The library has no name for these. */
const UNNAMED_KEYS: Record<string, string> = { "\x1b[1~": "home", "\x1b[4~": "end" };

/** The viewer's terminal. The library's own renderer is passed over because it clears the scrollback on a resize. */
export class Display {
  readonly #terminal = new ProcessTerminal();
  #shown: string[] = [];
  isOpen = false;

  constructor(
    private readonly onKey: (key: string | undefined, bytes: string) => void,
    private readonly onResize: () => void,
  ) {
    process.once("exit", () => this.close());
  }

  get size(): Size {
    return { width: this.#terminal.columns, height: this.#terminal.rows };
  }

  open(): void {
    const redraw = () => {
      this.#shown = [];
      this.onResize();
    };
    this.isOpen = true;
    this.#terminal.write(ENTER);
    this.#terminal.hideCursor();
    this.#terminal.start(
      (bytes) => isKeyRelease(bytes) || this.onKey(UNNAMED_KEYS[bytes] ?? parseKey(bytes), bytes),
      redraw,
    );
    redraw();
  }

  /** Writes the rows that have changed. */
  show(rows: string[]): void {
    const changes = rows.map((row, at) => (row === this.#shown[at] ? "" : `\x1b[${at + 1}H\x1b[2K${row}`)).join("");
    this.#shown = rows;
    if (changes) this.#terminal.write(`\x1b[?2026h${changes}\x1b[?2026l`);
  }

  close(): void {
    // Even when closed: the library switches one keyboard mode on a moment after it starts.
    this.#terminal.stop();
    if (!this.isOpen) return;
    this.isOpen = false;
    this.#terminal.showCursor();
    this.#terminal.write(LEAVE);
  }
}
