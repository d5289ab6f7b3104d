import { randomBytes } from "node:crypto";
import type { Database } from "../sql/database.js";
import type { ChainLink } from "../types.js";
import { auditRoutines } from "./routines.js";
import { chain } from "./rows.js";

/** Appends groups of encoded events to this store's own chain. */
export class ChainWriter {
  private readonly routines: ReturnType<typeof auditRoutines>;
  private head: ChainLink | undefined;

  constructor(private readonly db: Database) {
    this.routines = auditRoutines(db.dialect);
  }

  /** After a failure the same group may be given again. It is stored once, even if only the answer was lost. */
  async append(events: readonly string[], signal: { aborted: boolean }): Promise<void> {
    let from = this.head ?? (await this.begin());
    while (!signal.aborted) {
      this.head = from;
      const { rows, head } = chain(events, from);
      const params = [from.writer, from.seq, from.hash, head.seq, head.hash, rows];
      const [elsewhere] = await this.db.write<{ hash: string }>(this.routines.append, params);
      if (signal.aborted) return;
      if (!elsewhere || elsewhere.hash === head.hash) {
        this.head = head;
        return;
      }
      // The chain is not as we left it (a restored backup, say). It stays as evidence, and a new one begins.
      from = await this.begin();
    }
  }

  private async begin(): Promise<ChainLink> {
    const hash = randomBytes(32).toString("base64url");
    const [row] = await this.db.write<{ writer: number }>(this.routines.begin, [hash]);
    return { writer: Number(row?.writer), seq: 0, hash };
  }
}
