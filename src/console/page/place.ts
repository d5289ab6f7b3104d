// How far each address was scrolled. The browser cannot restore that, since rows arrive after the address changes.
import { recall, remember } from "./memory.js";

const PATIENCE_MS = 10_000;

const scrollers = () => [document.documentElement, document.querySelector(".list")];

let restoring = new AbortController();

export function leavePlace(address: string): void {
  restoring.abort();
  const tops = scrollers().map((box) => Math.round(box?.scrollTop ?? 0));
  remember(`place ${address}`, tops.some(Boolean) ? tops.join() : "");
}

/** Keeps trying while the rows load, until the reader takes over. */
export function restorePlace(address: string): void {
  const tops = (recall(`place ${address}`) ?? "0").split(",").map(Number);
  const round = new AbortController();
  restoring = round;
  const stop = () => round.abort();
  for (const type of ["wheel", "pointerdown", "keydown"]) addEventListener(type, stop, { signal: round.signal });
  const until = performance.now() + PATIENCE_MS;
  requestAnimationFrame(function scroll() {
    if (round.signal.aborted) return;
    const boxes = scrollers();
    for (const [index, top] of tops.entries()) boxes[index]?.scrollTo({ top });
    const isThere = tops.every((top, index) => Math.abs((boxes[index]?.scrollTop ?? 0) - top) < 1);
    if ((isThere && !document.querySelector(".loading")) || performance.now() > until) stop();
    else requestAnimationFrame(scroll);
  });
}
