import type { Callbacks } from "./callbacks.js";

/** Works on requests by id, a few at a time, and never twice at once on one. `flush` waits for it. */
export class WorkQueue {
  /** The ids that are queued or being worked on. */
  private readonly taken = new Set<string>();
  /** Each starts one queued id, and is told whether to go on. */
  private readonly waiting: ((goesOn: boolean) => void)[] = [];
  private isStopped = false;

  constructor(
    private readonly callbacks: Callbacks,
    private freePlaces: number,
    private readonly work: (id: string) => Promise<void>,
  ) {}

  get length(): number {
    return this.waiting.length;
  }

  add(id: string): void {
    if (this.isStopped || this.taken.has(id)) return;
    this.taken.add(id);
    this.callbacks.start("An approval could not be followed up", async () => {
      if (this.freePlaces > 0) this.freePlaces--;
      else if (!(await new Promise<boolean>((resolve) => this.waiting.push(resolve)))) return;
      try {
        await this.work(id);
      } finally {
        this.taken.delete(id);
        const next = this.waiting.shift();
        if (next) next(true);
        else this.freePlaces++;
      }
    });
  }

  /** Drops what has not begun. */
  stop(): void {
    this.isStopped = true;
    for (const next of this.waiting.splice(0)) next(false);
  }
}
