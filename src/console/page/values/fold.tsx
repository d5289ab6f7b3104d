import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { counted } from "../parts.js";

export const ShowMore = ({ onClick, children }: { onClick(): void; children: ComponentChildren }) => (
  <button type="button" class="more" onClick={onClick}>
    Show {children}
  </button>
);

/** Shows `first` of `total` things, and `step` more at each press, so that a huge input cannot freeze the page. */
export function useFold(total: number, noun: string, first: number, step: number, side = "more") {
  const [shown, setShown] = useState(first);
  const left = total - shown;
  const more = left > 0 && (
    <ShowMore onClick={() => setShown(shown + step)}>
      {counted(Math.min(left, step), `${side} ${noun}`)}
      {left > step && ` of ${left.toLocaleString()}`}
    </ShowMore>
  );
  return { shown, more };
}

/** The same from the end, for what matters most at its latest. */
export function useLatest<TItem>(items: TItem[], noun: string, first: number) {
  const { shown, more } = useFold(items.length, noun, first, 2000, "earlier");
  return { latest: items.slice(-shown), earlier: more };
}
