/** Lets the process end while a timer is pending. In Workers and Deno a timer may be a bare number. */
export function unref<Timer extends ReturnType<typeof setTimeout>>(timer: Timer): Timer {
  timer.unref?.();
  return timer;
}
