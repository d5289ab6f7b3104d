import { isoTime } from "../../contract/duration.js";
import type { TurnCall } from "../../contract/schemas/agent.js";
import type { Store } from "../../system/store/store.js";

export const CALLS_TABLE = `
  CREATE TABLE turn_calls (
    turn TEXT NOT NULL,
    number INTEGER NOT NULL,
    at TEXT NOT NULL,
    tool TEXT NOT NULL,
    summary TEXT NOT NULL,
    PRIMARY KEY (turn, number)
  ) WITHOUT ROWID`;

const SHOWN = 500;

/** The tool calls of turns. They lie apart from the turns, so that each costs the same however many came before. */
export class CallTable {
  constructor(private readonly store: Store) {}

  add(turn: string, { tool, summary }: Pick<TurnCall, "tool" | "summary">): void {
    this.store.run(
      "INSERT INTO turn_calls SELECT ?1, coalesce(max(number), 0) + 1, ?2, ?3, ?4 FROM turn_calls WHERE turn = ?1",
      ...[turn, isoTime(), tool, summary],
    );
  }

  /** The latest, oldest first. */
  of(turn: string): TurnCall[] {
    const latest = `SELECT number, at, tool, summary FROM turn_calls WHERE turn = ? ORDER BY number DESC LIMIT ${SHOWN}`;
    return this.store.all<TurnCall>(latest, turn).reverse();
  }

  /** They can quote secrets, and go with the other records of what ran. */
  prune(before: number): void {
    this.store.run("DELETE FROM turn_calls WHERE at < ?", isoTime(before));
  }
}
