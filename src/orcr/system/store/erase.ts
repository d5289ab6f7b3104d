import { DatabaseSync } from "@photostructure/sqlite";
import { stateConflict } from "../../contract/errors.js";

/** Rewrites a SQLite file and empties its journal, since both keep the bytes of rows that were deleted or changed. */
export function eraseDeleted(file: string): void {
  const db = new DatabaseSync(file);
  try {
    db.exec("PRAGMA busy_timeout = 5000; VACUUM");
    if (db.prepare("PRAGMA wal_checkpoint(TRUNCATE)").get()?.busy) {
      throw stateConflict(
        "store_in_use",
        `Another program is reading ${file}, so what was deleted is still in its journal. Close that, and prune again.`,
      );
    }
  } finally {
    db.close();
  }
}
