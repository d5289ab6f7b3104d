// Keeps the page's model of the fleet up to date, from one stream of the server's events.
import { useEffect, useState } from "preact/hooks";
import type { OrcrEvent } from "../../contract/events.js";
import { Model } from "../fleet/model.js";
import { PoolPoll } from "../fleet/pool-poll.js";
import { api, call } from "./api.js";
import { ApiError, refresh } from "./kit.js";

const RETRY_MS = 1000;
const BURST_MS = 50;
const TICK_MS = 10_000;

const SIGNED_OUT = "You are signed out, so this is out of date. Get a new link with: orcr console";
const CUT_OFF =
  "This is out of date: the server does not answer. If it was restarted, get a new link with: orcr console";

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

export class PageFeed {
  readonly model = new Model();
  hasSnapshot = false;
  /** Why events are not coming, while they are not. */
  outage: string | undefined;
  readonly pools = new PoolPoll(
    this.model,
    () => api.pooled({}, {}),
    () => this.onChange(),
  );
  /** The path of what is open. Its events have the page read it again. */
  focus: string | undefined;
  #refreshing: number | undefined;
  #refreshedAt = 0;
  #approvalsStale = false;
  #isReadingApprovals = false;

  constructor(private readonly onChange: () => void) {}

  async follow(signal: AbortSignal): Promise<void> {
    this.pools.follow(signal);
    while (!signal.aborted) {
      const error = await this.#watch(signal).catch((error: unknown) => error);
      if (signal.aborted) return;
      this.outage = error instanceof ApiError && error.status === 401 ? SIGNED_OUT : CUT_OFF;
      this.onChange();
      await pause(RETRY_MS);
    }
  }

  async #watch(signal: AbortSignal): Promise<void> {
    for await (const frame of await api.methods["events.watch"]({}, { signal })) {
      if ("event" in frame) this.#apply(frame.event);
      else if ("result" in frame && frame.result.snapshot) {
        this.model.reset(frame.result.snapshot);
        if (this.hasSnapshot) refresh();
        this.hasSnapshot = true;
        this.outage = undefined;
        void this.#readApprovals();
      }
      this.onChange();
    }
  }

  #apply(event: OrcrEvent): void {
    this.model.apply(event);
    if (event.type.startsWith("approval.")) void this.#readApprovals();
    if (event.type === "budget.reached" || ("path" in event && event.path === this.focus)) this.#refreshSoon();
  }

  /** The first event of a burst shows at once, and the rest together. */
  #refreshSoon(): void {
    const waitMs = Math.max(0, this.#refreshedAt + BURST_MS - performance.now());
    this.#refreshing ??= window.setTimeout(() => {
      this.#refreshing = undefined;
      this.#refreshedAt = performance.now();
      refresh();
    }, waitMs);
  }

  async #readApprovals(): Promise<void> {
    this.#approvalsStale = true;
    if (this.#isReadingApprovals) return;
    this.#isReadingApprovals = true;
    while (this.#approvalsStale) {
      this.#approvalsStale = false;
      // If the server has gone, they are read again on its return.
      const listed = await call("approval.ls", {}).catch(() => undefined);
      if (listed) this.model.ownApprovals = listed.approvals;
      this.onChange();
    }
    this.#isReadingApprovals = false;
  }
}

/** Draws its component again at each change. A hidden tab lets go, since a browser has few connections to a host. */
export function useFeed(): PageFeed {
  const [, setVersion] = useState(0);
  const redraw = () => setVersion((version) => version + 1);
  const [feed] = useState(() => new PageFeed(redraw));
  useEffect(() => {
    let watching: AbortController | undefined;
    function follow() {
      watching?.abort();
      watching = new AbortController();
      if (!document.hidden) void feed.follow(watching.signal);
    }
    follow();
    document.addEventListener("visibilitychange", follow);
    const ticking = setInterval(() => {
      feed.model.expire();
      redraw();
    }, TICK_MS);
    return () => {
      watching?.abort();
      clearInterval(ticking);
      document.removeEventListener("visibilitychange", follow);
    };
  }, []);
  return feed;
}
