import { basename } from "node:path";
import { createStream, type RotatingFileStream } from "rotating-file-stream";
import type { Config } from "./config/schema.js";
import type { Home } from "./home.js";

/** The server's log: one dated line an entry, rotated by size. */
export class Log {
  /** Hears of every error that is logged. */
  onError = () => {};
  #stream: RotatingFileStream;

  constructor(
    private readonly home: Home,
    private limits: Config["logs"],
  ) {
    this.#stream = this.#open();
  }

  info(message: string): void {
    this.#write("info", message);
  }

  warn(message: string): void {
    this.#write("warn", message);
  }

  error(doing: string, error: unknown): void {
    this.#write("error", `${doing}: ${error instanceof Error ? error.stack : error}`);
    this.onError();
  }

  setLimits(limits: Config["logs"]): void {
    if (limits.max_bytes === this.limits.max_bytes && limits.max_files === this.limits.max_files) return;
    this.limits = limits;
    this.#stream.end();
    this.#stream = this.#open();
  }

  close(): Promise<void> {
    return new Promise((resolve) => (this.#stream.writable ? this.#stream.end(resolve) : resolve()));
  }

  #open(): RotatingFileStream {
    const { max_bytes, max_files } = this.limits;
    const options = { path: this.home.logs, size: `${max_bytes}B`, rotate: max_files, mode: 0o600 } as const;
    // A full disk must not take the agents' server down with its log.
    return createStream(basename(this.home.serverLog), options).on("error", () => {});
  }

  #write(level: string, message: string): void {
    const line = `${new Date().toISOString()} ${level} ${message.replaceAll("\n", "\n  ")}\n`;
    if (this.#stream.writable) this.#stream.write(line);
  }
}
