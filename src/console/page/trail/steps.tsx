import { whyUnusable } from "../../shared/causes.js";
import type { TrailEvent } from "../api.js";
import { fullTime, secondOf } from "../clock.js";
import { Badge } from "../parts.js";
import { Text } from "../values/text.js";
import { kindOf, summaryOf } from "./events.js";

const STANCE_TONES: Record<string, "good" | "warn"> = { allow: "good", "require-approval": "warn" };

function Step({ event }: { event: TrailEvent }) {
  const { label, tone } = kindOf(event);
  const stances = "policyDecisions" in event.data ? event.data.policyDecisions : [];
  return (
    <li class={`step ${tone}`}>
      <span>
        <strong>{label}</strong>{" "}
        <span class="quiet">
          <Text text={summaryOf(event)} />
        </span>
      </span>
      <time class="quiet" title={fullTime(event.timestamp)}>
        {secondOf(event.timestamp)}
      </time>
      {stances.length > 0 && (
        <span class="badges">
          {stances.map(({ policy, phase, decision, code, shadow }) => (
            <Badge key={policy + phase} tone={shadow ? "plain" : (STANCE_TONES[decision] ?? "bad")}>
              <Text text={`${policy}: ${decision}${code ? `, ${code}` : ""}${shadow ? " (shadow)" : ""}`} />
            </Badge>
          ))}
        </span>
      )}
    </li>
  );
}

/** A resume that was turned away never started, whatever was noted on the way, so it is told as one step. */
export function Steps({ events }: { events: TrailEvent[] }) {
  const turnedAway = new Set(events.filter(whyUnusable).map(({ executionId }) => executionId));
  const isOnTheWay = ({ type }: TrailEvent) => type === "capability.requested" || type === "capability.started";
  return (
    <ol class="steps">
      {events
        .filter((event) => !(turnedAway.has(event.executionId) && isOnTheWay(event)))
        .map((event) => (
          <Step key={event.key} event={event} />
        ))}
    </ol>
  );
}
