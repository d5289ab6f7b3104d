import { openSync, writeSync } from "node:fs";
import { journalOf } from "../../../terminals/program.js";
import type { Signal } from "../../signal.js";

const RETRY_MS = 1000;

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
    this.#write(signals.map((signal) => `signal ${JSON.stringify(signal)}\n`).join(""));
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
