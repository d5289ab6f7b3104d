import type { Store } from "../../system/store/store.js";
import type { AgentRecord } from "../agents/record.js";
/** The agents whose worktree, or its branch, may still be there. */
export const WORKTREES_TABLE = `
  CREATE TABLE worktrees (agent TEXT PRIMARY KEY) WITHOUT ROWID;
  INSERT INTO worktrees SELECT uuid FROM agents WHERE record ->> '$.worktree' IS NOT NULL`;

export class WorktreeTable {
  constructor(private readonly store: Store) {}

  add(agent: string): void {
    this.store.run("INSERT OR IGNORE INTO worktrees VALUES (?)", agent);
  }

  remove(agent: string): void {
    this.store.run("DELETE FROM worktrees WHERE agent = ?", agent);
  }

  /** Oldest first. */
  agents(): AgentRecord[] {
    return this.store.records("SELECT record FROM worktrees CROSS JOIN agents ON uuid = agent ORDER BY id");
  }
}
