// A process that ends on a full disk cannot write the row for its gap. An empty file needs no room, so the gap is
// left in the name of one, beside the database, until a later process can write the row.
import { randomUUID } from "node:crypto";
import { readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type AuditGap, gapEvent } from "../../core/internal.js";
import type { Database } from "../sql/database.js";
import { ChainWriter } from "./chain-writer.js";
import { encodeEvent } from "./rows.js";

/** A process that holds events renews its note at each retry. One that has not for this long is gone. */
const ABANDONED_MS = 60_000;
const FIELDS = /^(\d{1,15})_(-?\d{1,15})_(-?\d{1,15})_(\d{1,15})_[\da-f]{8}$/;

interface GapNote extends AuditGap {
  path: string;
  /** When its process last said that it still holds the events; 0 if it dropped them. */
  heldAt: number;
}

export class GapNotes {
  private readonly prefix: string;
  private own: string | undefined;

  constructor(databasePath: string) {
    this.prefix = `${databasePath}-gap-`;
  }

  /** Leaves this process's note, in the place of its last. */
  leave(gap: AuditGap | undefined, state: "held" | "dropped"): void {
    if (!gap) return;
    const path = this.pathFor(gap, state === "held" ? Date.now() : 0);
    try {
      writeFileSync(path, "", { mode: 0o600 });
      this.withdraw();
      this.own = state === "held" ? path : undefined;
    } catch {
      // The outage is reported already, and there is nowhere else to write.
    }
  }

  /** The database works again, so what this process held will be stored. */
  withdraw(): void {
    try {
      if (this.own) rmSync(this.own, { force: true });
      this.own = undefined;
    } catch {
      // It is tried again after the next write.
    }
  }

  list(): GapNote[] {
    const [folder, start] = [dirname(this.prefix), basename(this.prefix)];
    return readdirSync(folder).flatMap((name) => {
      const fields = name.startsWith(start) && FIELDS.exec(name.slice(start.length));
      if (!fields) return [];
      const [events, from, to, heldAt] = fields.slice(1).map(Number) as [number, number, number, number];
      return [{ path: join(folder, name), events, from, to, heldAt }];
    });
  }

  /** Writes a row for each note whose process is gone. */
  async moveInto(db: Database): Promise<void> {
    const writer = new ChainWriter(db);
    for (const note of this.list().filter(({ heldAt }) => heldAt < Date.now() - ABANDONED_MS)) {
      const claimed = this.pathFor(note, Date.now());
      try {
        renameSync(note.path, claimed);
        await writer.append([encodeEvent(gapEvent(note))], { aborted: false });
        rmSync(claimed);
      } catch {
        // Another process claimed it, or the disk is still full. Verification reports a note as it does a row.
      }
    }
  }

  private pathFor({ events, from, to }: AuditGap, heldAt: number): string {
    return this.prefix + [events, from, to, heldAt, randomUUID().slice(0, 8)].join("_");
  }
}
