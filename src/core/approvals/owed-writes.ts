import { unref } from "../timers.js";

const RETRY_MS = 2000;

/** Writes that end a run, which a long outage has held up. Only this process knows what they say. */
export class OwedWrites {
  private readonly writes: (() => Promise<void>)[] = [];
  private retrying: Promise<void> | undefined;
  private timer: NodeJS.Timeout | undefined;
  private isStopped = false;

  add(write: () => Promise<void>): void {
    this.writes.push(write);
    this.schedule();
  }

  /** Makes them, until one fails. It never rejects. */
  retry(): Promise<void> | undefined {
    if (this.writes.length === 0) return undefined;
    this.retrying ??= this.writeAll().then(() => {
      this.retrying = undefined;
      this.schedule();
    });
    return this.retrying;
  }

  stop(): void {
    this.isStopped = true;
    clearTimeout(this.timer);
  }

  private async writeAll(): Promise<void> {
    for (let write = this.writes[0]; write; write = this.writes[0]) {
      try {
        await write();
      } catch {
        // It goes to the back, so that one that can never be made holds up no other.
        return void this.writes.push(write);
      } finally {
        this.writes.shift();
      }
    }
  }

  private schedule(): void {
    clearTimeout(this.timer);
    if (this.writes.length > 0 && !this.isStopped) this.timer = unref(setTimeout(() => this.retry(), RETRY_MS));
  }
}
