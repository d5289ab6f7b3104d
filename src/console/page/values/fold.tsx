import { useState } from "preact/hooks";
import { counted } from "../parts.js";

/** Shows `first` of `total` things, and `step` more at each press, so that a huge input cannot freeze the page. */
export function useFold(total: number, noun: string, first: number, step: number) {
  const [shown, setShown] = useState(first);
  const left = total - shown;
  const more = left > 0 && (
    <button type="button" class="more" onClick={() => setShown(shown + step)}>
      Show {counted(Math.min(left, step), `more ${noun}`)}
      {left > step && ` of ${left.toLocaleString()}`}
    </button>
  );
  return { shown, more };
}
