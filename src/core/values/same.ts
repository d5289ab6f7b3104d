import { fingerprint } from "./fingerprint.js";
import { isPlainObject } from "./kinds.js";

/** Deep equality, whatever the order of keys. */
export function sameValue(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null || a === b) return Object.is(a, b);
  if (Array.isArray(a) && Array.isArray(b)) {
    for (let index = 0; index < a.length; index++) if (!sameValue(a[index], b[index])) return false;
    return a.length === b.length;
  }
  if (!isPlainObject(a) || !isPlainObject(b)) return fingerprint(a) === fingerprint(b);
  let count = 0;
  for (const key in a) {
    const field = a[key];
    if (field === undefined ? !(key in b) || b[key] !== undefined : !sameValue(field, b[key])) return false;
    count++;
  }
  return count === Object.keys(b).length;
}
