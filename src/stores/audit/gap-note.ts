// A process that ends during an outage cannot write the row for its gap, so it leaves the gap in the name of a file
// until a later process can. The file is empty, and so fits on a full disk.
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type AuditGap, gapEvent, unref } from "../../core/internal.js";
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

function isOwnFolder(path: string): boolean {
  try {
    const { uid } = statSync(path);
    return uid === (process.getuid?.() ?? uid);
  } catch {
    return false;
  }
}

export class GapNotes {
  private own: string | undefined;
  private timer: NodeJS.Timeout | undefined;

  /** Each note's path starts with `prefix`. With `isExposed`, any user of the machine could have made their folder. */
  constructor(
    private readonly prefix: string,
    private readonly isExposed = false,
  ) {}

  /** Leaves this process's note, in the place of its last. */
  leave(gap: AuditGap | undefined, state: "held" | "dropped"): void {
    if (!gap) return;
    const path = this.pathFor(gap, state === "held" ? Date.now() : 0);
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      // In one step, or a process that is killed here would leave two.
      if (this.own && existsSync(this.own)) renameSync(this.own, path);
      else writeFileSync(path, "", { mode: 0o600 });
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
    if (!(this.isExposed ? isOwnFolder(folder) : existsSync(folder))) return [];
    return readdirSync(folder).flatMap((name) => {
      const fields = name.startsWith(start) && FIELDS.exec(name.slice(start.length));
      if (!fields) return [];
      const [events, from, to, heldAt] = fields.slice(1).map(Number) as [number, number, number, number];
      return [{ path: join(folder, name), events, from, to, heldAt }];
    });
  }

  /** Writes a row for each note whose process is gone. One that has only just died is known to be so a little later. */
  async collect(db: Database): Promise<void> {
    if ((await this.moveInto(db)) === 0) return;
    const again = async () => {
      // Verification reports a folder that cannot be read.
      if ((await this.moveInto(db).catch(() => 0)) === 0) this.stop();
    };
    this.timer = unref(setInterval(again, ABANDONED_MS));
  }

  stop(): void {
    clearInterval(this.timer);
  }

  /** Gives how many notes are left. */
  private async moveInto(db: Database): Promise<number> {
    const writer = new ChainWriter(db);
    for (const note of this.list().filter(({ heldAt }) => heldAt < Date.now() - ABANDONED_MS)) {
      const claimed = this.pathFor(note, Date.now());
      try {
        renameSync(note.path, claimed);
        await writer.append([encodeEvent(gapEvent(note))], { aborted: false });
        rmSync(claimed);
      } catch {
        // Another process claimed it, or the outage goes on. Verification reports a note as it does a row.
      }
    }
    return this.list().length;
  }

  private pathFor({ events, from, to }: AuditGap, heldAt: number): string {
    return this.prefix + [events, from, to, heldAt, randomUUID().slice(0, 8)].join("_");
  }
}
