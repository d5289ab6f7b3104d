import type { CommandPlace } from "../../contract/tool-call.js";
import type { Store } from "../../system/store/store.js";

export const COMMANDS_TABLE = `
  CREATE TABLE commands (execution TEXT PRIMARY KEY, agent TEXT NOT NULL, at INTEGER NOT NULL, record TEXT NOT NULL);
  CREATE INDEX commands_by_time ON commands (at);`;

export interface LoggedCommand {
  /** For a refused call of another kind: its files, its address or its tool. */
  command: string;
  /** Where it ran, unless it was refused. */
  where?: CommandPlace;
}

/** The commands that agents ran, and the calls that were refused. They can hold secrets, so they stay out of the hash-chained trail. */
export class CommandLog {
  readonly #coming = new Set<Promise<unknown>>();

  constructor(private readonly store: Store) {}

  /** A decision is in the trail a moment before its command is here. `work` covers both. */
  expect<Result>(work: Promise<Result>): Promise<Result> {
    this.#coming.add(work);
    return work.finally(() => this.#coming.delete(work));
  }

  /** Resolves when each decision that is now in the trail has its command. */
  async caughtUp(): Promise<void> {
    await Promise.allSettled(this.#coming);
  }

  add(executionId: string, agent: string, command: LoggedCommand): void {
    this.store.run("INSERT INTO commands VALUES (?, ?, ?, ?)", executionId, agent, Date.now(), JSON.stringify(command));
  }

  /** The command behind an audit event. */
  find(executionId = ""): LoggedCommand | undefined {
    return this.store.records<LoggedCommand>("SELECT record FROM commands WHERE execution = ?", executionId)[0];
  }

  prune(before: number): void {
    this.store.run("DELETE FROM commands WHERE at < ?", before);
  }
}
