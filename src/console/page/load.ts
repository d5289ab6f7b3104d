import { useEffect, useState } from "preact/hooks";
import type { ResultPage } from "../viewer.js";
import { ApiError } from "./api.js";

const HIDDEN_TAB_MS = 10_000;
/** A slow answer is asked for less often, so that an open page never takes more than a share of the server. */
const REST_PER_WORK = 5;
const MAX_REST_MS = 60_000;

const refreshes = new EventTarget();

/** Has everything live on the page asked for again. */
export const refresh = () => void refreshes.dispatchEvent(new Event("refresh"));

export interface Loaded<TData> {
  /** Kept through an outage, and dropped once the server refuses it. */
  data?: TData;
  error?: ApiError;
}

/** The page's frame tells of a server that cannot be reached. Any other failure may be this part's alone. */
export const apartFromOffline = <TData>(loaded: Loaded<TData>): Loaded<TData> =>
  loaded.data !== undefined && loaded.error?.status === 0 ? { data: loaded.data } : loaded;

const RETRY_MS = 3000;
const isOutage = ({ status }: ApiError) => status === 0 || status >= 500;

/** Loads for each new `subject` that is not `undefined`, and again after each `everyMs`. Without `everyMs` only a failure is repeated. */
export function useLoad<TData>(subject: unknown, load: (signal: AbortSignal) => Promise<TData>, everyMs?: number) {
  const key: string | undefined = JSON.stringify(subject);
  const [state, setState] = useState<Loaded<TData> & { key?: string }>({});
  useEffect(() => {
    if (key === undefined) return setState({});
    let round = new AbortController();
    let timer: number | undefined;
    const stop = () => {
      round.abort();
      clearTimeout(timer);
    };
    async function ask() {
      stop();
      round = new AbortController();
      const { signal } = round;
      const start = performance.now();
      const answer: Loaded<TData> = await load(signal).then(
        (data) => ({ data }),
        (error) => ({ error: error instanceof ApiError ? error : new ApiError(0, "The answer could not be read.") }),
      );
      if (signal.aborted) return;
      const keep = answer.error && isOutage(answer.error);
      setState((last) => ({ key, data: keep && last.key === key ? last.data : undefined, ...answer }));
      const rest = answer.error ? RETRY_MS : everyMs;
      if (rest === undefined) return;
      const earned = answer.error ? 0 : Math.min((performance.now() - start) * REST_PER_WORK, MAX_REST_MS);
      timer = window.setTimeout(again, Math.max(rest, earned, document.hidden ? HIDDEN_TAB_MS : 0));
    }
    const again = () => void ask();
    const listening = new AbortController();
    if (everyMs) {
      refreshes.addEventListener("refresh", again, listening);
      document.addEventListener("visibilitychange", () => document.hidden || again(), listening);
    }
    again();
    return () => {
      stop();
      listening.abort();
    };
  }, [key, everyMs]);
  const loaded: Loaded<TData> = state.key === key ? state : {};
  return loaded;
}

/** How often live parts of the page ask again. Asking the store is what shows another process's changes too. */
export const LIVE_MS = 1000;

const FULL_PAGE = 50;
/** How many more stretches are read to fill a page that already has something to show. */
const MAX_TOP_UPS = 25;

/** The server reads a bounded stretch at a time, so this goes on past the rows that the viewer may not see. */
export async function gather<TItem>(
  read: (after?: string) => Promise<ResultPage<TItem>>,
  after?: string,
): Promise<ResultPage<TItem>> {
  let { items, next } = await read(after);
  for (let topUps = 0; next && items.length < FULL_PAGE && topUps < MAX_TOP_UPS; topUps += Math.sign(items.length)) {
    const more = await read(next);
    items = [...items, ...more.items];
    next = more.next;
  }
  return { items, next };
}
