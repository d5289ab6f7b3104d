import { statSync } from "node:fs";
import type { Home } from "../system/home.js";

const CHECK_MS = 2000;

/** Stops a server whose home was removed: nobody could reach it again, and its lock keeps no other server out. */
export function watchHome(home: Home): () => void {
  const lock = () => statSync(home.lock, { throwIfNoEntry: false })?.ino;
  const held = lock();
  // Closing the socket would unlink its path, which may by now be a new server's.
  const timer = setInterval(() => lock() === held || process.exit(0), CHECK_MS);
  return () => clearInterval(timer);
}
