import type { Actor, AuditEvent, AuditEventType, AuditSink } from "../../core/index.js";
import { DURATION_RULE, durationMs } from "../../duration.js";

export const fakeActor = (overrides: Partial<Actor> = {}): Actor => ({ id: "test-user", kind: "user", ...overrides });

export interface TestClock {
  now(): Date;
  /** Moves the time on by milliseconds, or by a duration such as `"16m"`. */
  advance(by: number | string): void;
}

/** A clock that stands still until it is advanced. It drives expiry and limits; timeouts use real timers. */
export function testClock(start: Date | string | number = "2026-01-01T00:00:00Z"): TestClock {
  let time = new Date(start).getTime();
  if (Number.isNaN(time)) throw new TypeError(`The clock cannot start at ${JSON.stringify(start)}.`);
  return {
    now: () => new Date(time),
    advance(by) {
      const ms = typeof by === "string" ? durationMs(by) : by;
      if (ms === undefined || !Number.isFinite(ms) || ms < 0) {
        throw new TypeError(`The clock advances by milliseconds or ${DURATION_RULE}, not ${JSON.stringify(by)}.`);
      }
      time += ms;
    },
  };
}

export interface CapturedAudit extends AuditSink {
  events(): AuditEvent[];
  ofType<Type extends AuditEventType>(type: Type): AuditEvent<Type>[];
  clear(): void;
}

/** A sink that keeps its events for a test to read. */
export function capturedAudit(): CapturedAudit {
  let events: AuditEvent[] = [];
  return Object.assign((event: AuditEvent) => void events.push(event), {
    events: () => [...events],
    ofType: <Type extends AuditEventType>(type: Type) =>
      events.filter((event) => event.type === type) as AuditEvent<Type>[],
    clear() {
      events = [];
    },
  });
}
