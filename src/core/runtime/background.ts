/** Hears of a fault that no result carries. The original is `error.cause`. */
export type ErrorReporter = (error: Error) => unknown;

const toStandardError: ErrorReporter = (error) => console.error(`orpc-agent: ${error.message}:`, error.cause);

/** Work that no call waits for. Its failures are reported, and `settled` waits for it. */
export class Background {
  private readonly pending = new Set<Promise<void>>();

  constructor(private readonly onError = toStandardError) {}

  report(what: string, cause: unknown): void {
    const error = new Error(what, { cause });
    (async () => this.onError(error))().catch(() => toStandardError(error));
  }

  track(what: string, work: PromiseLike<unknown>): void {
    const forget = () => void this.pending.delete(tracked);
    const tracked: Promise<void> = Promise.resolve(work).then(forget, (cause) => {
      forget();
      this.report(what, cause);
    });
    this.pending.add(tracked);
  }

  async settled(): Promise<void> {
    await Promise.all(this.pending);
  }
}
