import { openSync, writeSync } from "node:fs";
import { journalOf } from "../../../terminals/program.js";
import type { Signal } from "../../signal.js";

const RETRY_MS = 1000;

const lineOf = (signal: Signal) => `signal ${JSON.stringify(signal)}\n`;

/** Where the host writes what happens, whether or not a server listens. */
export class Journal {
  readonly #file: number;
  #unwritten = Buffer.alloc(0);
  #retry: NodeJS.Timeout | undefined;

  constructor(dir: string) {
    this.#file = openSync(journalOf(dir), "a");
  }

  /** Signals that are given together reach the server together. */
  signal(...signals: Signal[]): void {
    this.#write(signals.map(lineOf).join(""));
  }

  /** Goes with the next signal if one follows at once, which spares the server a transaction. */
  signalSoon(signal: Signal): void {
    this.#unwritten = Buffer.concat([this.#unwritten, Buffer.from(lineOf(signal))]);
    setImmediate(() => this.#write(""));
  }

  listening(): void {
    this.#write("listening\n");
  }

  fault(message: string): void {
    this.#write(`fault ${JSON.stringify({ message })}\n`);
  }

  /** A full disk delays signals, and loses none. */
  #write(lines: string): void {
    clearTimeout(this.#retry);
    let bytes = Buffer.concat([this.#unwritten, Buffer.from(lines)]);
    try {
      while (bytes.length > 0) bytes = bytes.subarray(writeSync(this.#file, bytes));
    } catch {
      this.#retry = setTimeout(() => this.#write(""), RETRY_MS);
    }
    this.#unwritten = Buffer.from(bytes);
  }
}
