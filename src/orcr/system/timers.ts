/** Timers stand still while the machine sleeps, so the clock is read again at least this often. */
export const LONGEST_NAP_MS = 5000;

/**
 * Runs `action` when the clock reaches `time`, or when as long has passed as was left until then, in case the clock
 * is set back. Returns what cancels it.
 */
export function runAt(time: number, action: () => void): () => void {
  const steadyTime = performance.now() + time - Date.now();
  const left = () => Math.min(time - Date.now(), steadyTime - performance.now());
  let timer: NodeJS.Timeout;
  const arm = () => {
    timer = setTimeout(() => (left() > 0 ? arm() : action()), Math.min(Math.max(0, left()), LONGEST_NAP_MS));
  };
  arm();
  return () => clearTimeout(timer);
}

export const sleep = (ms: number) => new Promise<void>((resolve) => setTimeout(resolve, ms));
