import { Text, type Tone } from "./kit.js";

export const compact = new Intl.NumberFormat(undefined, { notation: "compact", maximumFractionDigits: 1 }).format;

/** A bar that is filled to `share`, from 0 to 1. */
export const Meter = (props: { name: string; figure: string; share: number; tone: Tone }) => (
  <li class="meter">
    <span class="clip">
      <Text text={props.name} />
    </span>
    <span class="quiet">{props.figure}</span>
    <span class="track">
      <span class={props.tone} style={{ width: `${Math.min(1, props.share) * 100}%` }} />
    </span>
  </li>
);
