import { useEffect, useRef, useState } from "preact/hooks";

/** Longer than the gap between the presses of a double click or a double tap. */
const PAUSE_MS = 600;

const covers = new EventTarget();

/** Says that something which lay over the page has gone, so that the buttons under it are newly in view. */
export const uncover = () => void covers.dispatchEvent(new Event("gone"));

/**
 * Guards buttons that may appear under a pointer that is still clicking. They wake once what they decide has been
 * in view, with nothing pressed, for a moment. `guard` wraps their handlers.
 */
export function useFreshGesture(isShown: boolean) {
  const [isAwake, setAwake] = useState(false);
  const beganAsleep = useRef(false);
  useEffect(() => {
    if (!isShown) return;
    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    let timer: number | undefined;
    function sleep() {
      setAwake(false);
      clearTimeout(timer);
      timer = window.setTimeout(() => {
        timer = undefined;
        setAwake(true);
      }, PAUSE_MS);
    }
    function prolong(event: Event) {
      if (event.type !== "pointerup") beganAsleep.current = event.type === "pointerdown" && timer !== undefined;
      if (timer !== undefined && !(event.target instanceof HTMLTextAreaElement && event.type === "keydown")) sleep();
    }
    for (const type of ["pointerdown", "pointerup", "keydown"]) addEventListener(type, prolong, options);
    // A first click may also close the tab that was in front of this one.
    document.addEventListener("visibilitychange", sleep, options);
    covers.addEventListener("gone", sleep, options);
    sleep();
    return () => {
      listening.abort();
      clearTimeout(timer);
      setAwake(false);
    };
  }, [isShown]);
  // `detail` counts clicks by the system's own double-click time, which its user may have made longer.
  const guard = (act: () => unknown) => (event: MouseEvent) => {
    if (isAwake && event.detail < 2 && !beganAsleep.current) act();
    beganAsleep.current = false;
  };
  return { isAwake, guard };
}
