import type { MaybePromise } from "../values/kinds.js";

/** What one call takes from one counter. A charge made at `t` counts while `now < t + windowMs`. */
export interface LimitCharge {
  /** Names the counter. Keys differ within a call, and a key always comes with the same window. */
  key: string;
  /** Above zero, and at most `max`. */
  cost: number;
  max: number;
  windowMs: number;
}

export type ChargeOutcome =
  | { granted: true; refund(): MaybePromise<void> }
  /** `retryAfterMs` is when every charge would fit, if nothing else were charged. */
  | { granted: false; retryAfterMs: number };

export interface LimitStore {
  /** Makes all of the charges or none, atomically. With `dryRun` it only says whether it would. */
  charge(charges: readonly LimitCharge[], options: { now: number; dryRun: boolean }): MaybePromise<ChargeOutcome>;
}

/** The greatest total that is within a limit, forgiving the rounding of sums such as 0.1 + 0.2. */
export const ceilingOf = (max: number): number => Math.min(max * (1 + 1e-12), Number.MAX_VALUE);

export const withinLimit = (total: number, max: number): boolean => total <= ceilingOf(max);
