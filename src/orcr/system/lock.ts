import { DatabaseSync } from "@photostructure/sqlite";
import { messageOf } from "../contract/errors.js";
import { damageIn } from "./store/damage.js";

// A handle that is garbage-collected drops its lock without a word.
const held: unknown[] = [];

/** Takes the lock on `file` for the life of this process. The system frees it however the process ends. */
export function tryLock(file: string): boolean {
  const db = new DatabaseSync(file);
  try {
    db.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    held.push(db);
    return true;
  } catch (error) {
    db.close();
    if (messageOf(error).includes("locked")) return false;
    throw damageIn(file, error) ?? error;
  }
}
