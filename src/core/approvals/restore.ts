// Rebuilds an approved call from the store, trusting nothing that can be checked.
import { setTimeout } from "node:timers/promises";
import { sameActor } from "../actor.js";
import { CapabilityError, failure } from "../errors.js";
import type { Call } from "../runtime/call.js";
import { CheckedInput, checkInput, RawInput } from "../runtime/input.js";
import type { Governed, Kernel } from "../runtime/kernel.js";
import { decodeValue } from "../values/codec.js";
import { isPlainObject } from "../values/kinds.js";
import { toPlain } from "../values/plain.js";
import { sameValue } from "../values/same.js";
import { statusError } from "./changes.js";
import type { StoredApproval } from "./coordinator.js";
import { sealOf } from "./stored.js";
import { reaches } from "./vote.js";

const YEAR_MS = 365 * 86_400_000;

const mismatch = (message: string, cause?: unknown) =>
  failure("APPROVAL_INPUT_MISMATCH", "approval", { message, cause });

export function assertUsable(kernel: Kernel, approval: StoredApproval): void {
  if (approval.status !== "approved") throw statusError(approval);
  if (approval.seal !== sealOf(approval)) throw mismatch("The stored request has been altered.");
  const approvers = new Set<string>();
  let isConfirmed = false;
  for (const { status, approver, by } of approval.decisions) {
    if (status !== "approved") continue;
    if (by === "requester") isConfirmed ||= sameActor(approver, approval.actor);
    else if (approver.kind !== "anonymous" && reaches(approver, approval)) approvers.add(approver.id);
  }
  if (kernel.approvals.rejectSelfApproval && approvers.has(approval.actor.id)) {
    throw failure("APPROVAL_SELF_APPROVAL", "approval");
  }
  if (approvers.size < approval.minApprovers || (approval.needsConfirmation && !isConfirmed))
    throw mismatch("The stored request is marked approved without its votes.");
}

/** Two parses in a row read the same time, so a default that comes from the clock is known by its look. */
function isClockReading(value: unknown): boolean {
  if (typeof value === "string") return /^\d{4}-\d\d-\d\d/.test(value);
  if (typeof value !== "number") return value instanceof Date;
  return [value, value * 1000].some((ms) => Math.abs(ms - Date.now()) < YEAR_MS);
}

const fieldOf = (value: unknown, key: string): unknown =>
  typeof value === "object" && value !== null && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined;

const areBothContainers = (a: unknown, b: unknown): boolean =>
  Array.isArray(a) ? Array.isArray(b) : isPlainObject(a) && isPlainObject(b);

/** Whether `today` differs from `stored` only where the raw input has nothing and the schema generates a value. */
function differsOnlyInGenerated(raw: unknown, stored: unknown, today: unknown, again: unknown): boolean {
  if (sameValue(stored, today)) return true;
  if (areBothContainers(stored, today)) {
    const keys = Object.keys(today as object);
    return (
      sameValue(keys.toSorted(), Object.keys(stored as object).sort()) &&
      keys.every((key) =>
        differsOnlyInGenerated(fieldOf(raw, key), fieldOf(stored, key), fieldOf(today, key), fieldOf(again, key)),
      )
    );
  }
  const isGenerated = !sameValue(today, again) || isClockReading(today);
  return (raw === undefined || raw === null) && typeof stored === typeof today && isGenerated;
}

/** Today's value with the stored one's generated defaults. Its instances must look just as they did. */
function withInstances(stored: unknown, today: unknown, plain: unknown): unknown {
  if (sameValue(stored, plain)) return today;
  if (sameValue(today, plain) && !areBothContainers(today, plain)) return stored;
  if (!areBothContainers(today, plain)) throw mismatch("An instance in the input is no longer what was approved.");
  const merge = (key: string) => withInstances(fieldOf(stored, key), fieldOf(today, key), fieldOf(plain, key));
  if (Array.isArray(today)) return today.map((_, index) => merge(String(index)));
  return Object.fromEntries(Object.keys(today as object).map((key) => [key, merge(key)]));
}

/** What today's schema makes of the raw input, provided that it is still the stored one. A store keeps no classes. */
export async function reparse(call: Call, capability: Governed, raw: RawInput, stored: unknown, hasInstances: boolean) {
  const parse = async () => (await checkInput(call, capability, raw)).value;
  const plain = (value: unknown) => (hasInstances ? toPlain(value, call.kernel.defaults.maxInputValues) : value);
  try {
    const parsed = await parse();
    const today = plain(parsed);
    if (sameValue(stored, today)) return new CheckedInput(raw, parsed);
    const isExplained = async () => differsOnlyInGenerated(raw.value, stored, today, plain(await parse()));
    // An id made from the clock differs only once the clock has moved.
    const isUnchanged = (await isExplained()) || (await setTimeout(3).then(isExplained));
    if (!isUnchanged) throw mismatch("The schema no longer gives the value that was approved.");
    return new CheckedInput(raw, withInstances(stored, parsed, today));
  } catch (error) {
    const isRejected = error instanceof CapabilityError && error.code === "INPUT_INVALID";
    throw isRejected ? mismatch("The schema no longer accepts the input that was approved.", error) : error;
  }
}

export function restoreInput(call: Call, capability: Governed, approval: StoredApproval): Promise<CheckedInput> {
  const raw = new RawInput(decodeValue(approval.rawInput));
  const stored = approval.input === approval.rawInput ? raw.value : decodeValue(approval.input);
  return reparse(call, capability, raw, stored, approval.shownInput !== undefined);
}
