import { randomUUID } from "node:crypto";

let millisecond = -1;
let prefix = "";

/** A version 7 UUID. It starts with the time, so a store's index of them grows at one end, and stays cheap to write. */
export function newExecutionId(): string {
  const now = Date.now();
  if (now !== millisecond) {
    const hex = now.toString(16).padStart(12, "0");
    millisecond = now;
    prefix = `${hex.slice(0, 8)}-${hex.slice(8)}-7`;
  }
  return prefix + randomUUID().slice(prefix.length);
}
