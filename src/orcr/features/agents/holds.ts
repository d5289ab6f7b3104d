import { EventEmitter } from "node:events";

/** An agent or a task. `queued` says that it has no slot yet. */
export interface HoldSubject {
  path: string;
  provider: string;
  queued: boolean;
}

export interface Hold {
  /** Whether it holds anything at all just now. */
  isActive(): boolean;
  reasonFor(subject: HoldSubject): string | undefined;
}

/** What makes work wait although there is room for it, such as a budget. */
export class Holds {
  readonly #holds: Hold[] = [];
  readonly #changes = new EventEmitter();

  add(hold: Hold): void {
    this.#holds.push(hold);
  }

  get any(): boolean {
    return this.#holds.some((hold) => hold.isActive());
  }

  reasonFor(subject: HoldSubject): string | undefined {
    return this.#holds.map((hold) => hold.reasonFor(subject)).find(Boolean);
  }

  /** A hold calls this when its reasons have changed. */
  changed(): void {
    this.#changes.emit("change");
  }

  listen(listener: () => void): void {
    this.#changes.on("change", listener);
  }
}
