// Keeps the page's model of the fleet up to date, from one stream of the server's events.
import { useEffect, useState } from "preact/hooks";
import type { OrcrEvent } from "../../contract/events.js";
import { Model, POOL_POLL_MS } from "../fleet/model.js";
import { api, call } from "./api.js";
import { refresh } from "./kit.js";

const RETRY_MS = 1000;
const BURST_MS = 100;
const TICK_MS = 10_000;

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

export class PageFeed {
  readonly model = new Model();
  state: "loading" | "live" | "lost" = "loading";
  pools: string[] = [];
  /** Why pooled agents may be missing. */
  warnings: string[] = [];
  /** The path of what is open. Its events have the page read it again. */
  focus: string | undefined;
  #refreshing: number | undefined;
  #approvalsStale = false;
  #isReadingApprovals = false;

  constructor(private readonly onChange: () => void) {}

  async follow(signal: AbortSignal): Promise<void> {
    void this.#pollPools(signal);
    while (!signal.aborted) {
      await this.#watch(signal).catch(() => {});
      if (signal.aborted) return;
      this.state = "lost";
      this.onChange();
      await pause(RETRY_MS);
    }
  }

  async #watch(signal: AbortSignal): Promise<void> {
    for await (const frame of await api.methods["events.watch"]({}, { signal })) {
      if ("event" in frame) this.#apply(frame.event);
      else if ("result" in frame && frame.result.snapshot) {
        this.model.reset(frame.result.snapshot);
        if (this.state !== "loading") refresh();
        this.state = "live";
        void this.#readApprovals();
      }
      this.onChange();
    }
  }

  #apply(event: OrcrEvent): void {
    this.model.apply(event);
    if (event.type.startsWith("approval.")) void this.#readApprovals();
    if (!("path" in event) || event.path !== this.focus) return;
    this.#refreshing ??= window.setTimeout(() => {
      this.#refreshing = undefined;
      refresh();
    }, BURST_MS);
  }

  async #readApprovals(): Promise<void> {
    this.#approvalsStale = true;
    if (this.#isReadingApprovals) return;
    this.#isReadingApprovals = true;
    while (this.#approvalsStale) {
      this.#approvalsStale = false;
      // If the server has gone, they are read again on its return.
      const listed = await call("approval.ls", {}).catch(() => undefined);
      if (listed) this.model.approvals = listed.approvals;
      this.onChange();
    }
    this.#isReadingApprovals = false;
  }

  async #pollPools(signal: AbortSignal): Promise<void> {
    for (; !signal.aborted; await pause(POOL_POLL_MS)) {
      try {
        const hadPools = this.pools.length > 0;
        this.pools = (await call("pool.ls", {}, signal)).pools;
        if (!hadPools && this.pools.length === 0) continue;
        const [{ agents, warnings = [] }] = await Promise.all([call("agent.ls", {}, signal), this.#readApprovals()]);
        this.model.setPooled(agents);
        this.warnings = warnings;
      } catch (error) {
        if (!signal.aborted && this.pools.length > 0) this.warnings = [(error as Error).message];
      }
      this.onChange();
    }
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
