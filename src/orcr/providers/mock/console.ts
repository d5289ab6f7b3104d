import { pasteable } from "../text.js";

const PASTE_START = "\x1b[200~";
const PASTE_END = "\x1b[201~";
const SHOWN_DRAFT = 60;

export interface ConsoleEvents {
  submit(text: string): void;
  interrupt(): void;
}

/** The mock's screen and keyboard: output above, and one last line for the input box or a dialog. */
export class MockConsole {
  /** Whether the first Enter after a paste is lost, as in some real programs. */
  dropsEnter = false;
  private draft = "";
  private working = false;
  private pasted = false;
  private unread = "";
  private dialog?: { line: string; answer(yes: boolean): void };

  constructor(private readonly events: ConsoleEvents) {
    process.stdin.setRawMode(true).setEncoding("utf8");
    process.stdin.on("data", (text: string) => this.receive(text));
    process.stdout.write("\x1b[?2004h");
  }

  print(text: string): void {
    process.stdout.write(`\r\x1b[K${pasteable(text)}\n`);
    this.draw();
  }

  setWorking(working: boolean): void {
    this.working = working;
    this.draw();
  }

  /** Enter says yes and Escape no. `elsewhere` closes the dialog with an answer of its own. */
  async confirm(kind: string, question: string, elsewhere = new Promise<boolean>(() => {})): Promise<boolean> {
    const here = new Promise<boolean>((answer) => {
      this.dialog = { line: `[${kind}] Enter for yes, Esc for no`, answer };
    });
    this.print(question);
    const yes = await Promise.race([here, elsewhere]);
    this.dialog = undefined;
    this.draw();
    return yes;
  }

  private draw(): void {
    const draft = this.draft.slice(-SHOWN_DRAFT).replace(/[^!-~]/g, "·");
    process.stdout.write(`\r\x1b[K${this.dialog?.line ?? `mock${this.working ? " (working)" : ""}> ${draft}`}`);
  }

  private receive(text: string): void {
    this.unread += text;
    while (this.unread !== "") {
      if (this.unread.startsWith(PASTE_START)) {
        const end = this.unread.indexOf(PASTE_END);
        if (end < 0) break;
        if (!this.dialog) this.draft += this.unread.slice(PASTE_START.length, end);
        this.unread = this.unread.slice(end + PASTE_END.length);
        this.pasted = true;
      } else if (this.unread.length > 1 && PASTE_START.startsWith(this.unread)) {
        break;
      } else {
        const key = this.unread.charAt(0);
        this.unread = this.unread.slice(1);
        this.press(key);
      }
    }
    this.draw();
  }

  private press(key: string): void {
    const dropped = key === "\r" && this.pasted && this.dropsEnter;
    this.pasted = false;
    if (dropped) return;
    if (this.dialog) {
      if (key === "\r" || key === "\x1b") this.dialog.answer(key === "\r");
    } else if (key === "\r") {
      const text = this.draft;
      this.draft = "";
      if (text.trim() !== "") this.events.submit(text);
    } else if (key === "\x1b") this.events.interrupt();
    else if (key === "\x03") this.draft = "";
    else if (key === "\x7f") this.draft = this.draft.slice(0, -1);
    else if (key >= " ") this.draft += key;
  }
}
