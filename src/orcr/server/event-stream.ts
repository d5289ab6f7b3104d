import { stateConflict } from "../contract/errors.js";
import type { OrcrEvent } from "../contract/events.js";
import { type EventLog, KEPT_EVENTS } from "../system/store/events.js";
import type { Source } from "./socket.js";

const BATCH = 100;

/** Every wanted event after `since`, once each. A slow reader costs only its place in the log. */
export function eventStream(events: EventLog, since: number, wanted: (event: OrcrEvent) => boolean): Source {
  return (sink) => {
    let cursor = since;
    let flowing = true;
    let stopped = false;

    function cutOffIfBehind(): boolean {
      if (events.seq - cursor <= KEPT_EVENTS) return false;
      stopped = true;
      sink.close(stateConflict("watch_cut_off", `This watch fell over ${KEPT_EVENTS} events behind. Start a new one.`));
      return true;
    }

    function pump(): void {
      if (stopped || cutOffIfBehind()) return;
      while (flowing && cursor < events.seq) {
        const batch = events.after(cursor, BATCH);
        // Only a damaged log lacks them, and asking again would never end.
        if (batch.length === 0) cursor = events.seq;
        for (const event of batch) {
          cursor = event.seq;
          if (wanted(event)) flowing = sink.send(event.seq, event);
          if (flowing) continue;
          sink.onDrain(() => {
            flowing = true;
            pump();
          });
          return;
        }
      }
    }

    const unlisten = events.listen(pump);
    pump();
    return () => {
      stopped = true;
      unlisten();
    };
  };
}
