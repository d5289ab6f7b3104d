import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { environmentError, errnoOf, type OrcrError } from "../../contract/errors.js";
import type { Home } from "../home.js";

/** With less room than this, a large answer may not fit. */
const ROOM_BYTES = 8 * 2 ** 20;
const RECHECK_MS = 1000;
const FULL = ["ENOSPC", "EDQUOT", "EFBIG"];
const READ_ONLY = ["EROFS", "EACCES", "EPERM"];

/** Why the home takes no writes, if so. It tries one, since SQLite, tmux and git each report this in their own way. */
export function writeFault({ root }: Home): OrcrError | undefined {
  const probe = join(root, "probe");
  try {
    writeFileSync(probe, Buffer.alloc(ROOM_BYTES), { mode: 0o600 });
    rmSync(probe);
  } catch (error) {
    const code = errnoOf(error) ?? "";
    if (READ_ONLY.includes(code)) {
      return environmentError("home_read_only", `${root} cannot be written to (${code}). Make it writable.`);
    }
    rmSync(probe, { force: true });
    if (FULL.includes(code)) {
      return environmentError("disk_full", `There is no room left for ${root} (${code}). Free some space.`);
    }
  }
  return undefined;
}

/** Notices when the home stops taking writes, and when it takes them again. */
export class Disk {
  /** Set from the first failed write on: what failed then is left for the next server to take up. */
  fault: OrcrError | undefined;
  onRecovery = () => {};

  constructor(private readonly home: Home) {}

  /** Call it when something has failed. Gives the disk's fault, if there is one to blame. */
  check(): OrcrError | undefined {
    if (this.fault) return this.fault;
    this.fault = writeFault(this.home);
    if (this.fault) this.#awaitRecovery();
    return this.fault;
  }

  #awaitRecovery(): void {
    setTimeout(() => (writeFault(this.home) ? this.#awaitRecovery() : this.onRecovery()), RECHECK_MS);
  }
}
