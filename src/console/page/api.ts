import { useEffect, useState } from "preact/hooks";
import { CLOCK_HEADER, type Refusal } from "../wire.js";
import { setClock } from "./clock.js";
import { href, type Query } from "./router.js";

const TIMEOUT_MS = 60_000;
const HIDDEN_TAB_MS = 10_000;
/** A slow answer is asked for less often, so that an open page never takes more than a share of the server. */
const REST_PER_WORK = 5;
const MAX_REST_MS = 60_000;

/** `status` is 0 if the server could not be reached. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const apiHref = (path: string, query?: Query) => href(`/api${path}`, query);

async function call<TAnswer>(url: string, { signal, ...init }: RequestInit): Promise<TAnswer> {
  const signals = [AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])];
  const response = await fetch(url, { ...init, redirect: "manual", signal: AbortSignal.any(signals) }).catch(() => {
    throw new ApiError(0, "The server cannot be reached.");
  });
  if (response.type === "opaqueredirect" || response.status === 401) throw new ApiError(401, "You are signed out.");
  if (!response.ok) {
    const refusal: Refusal | undefined = await response.json().catch(() => undefined);
    throw new ApiError(response.status, refusal?.error?.message ?? `The server answered ${response.status}.`);
  }
  setClock(Number(response.headers.get(CLOCK_HEADER)));
  return response.json();
}

export const get = <TAnswer>(url: string, signal: AbortSignal) => call<TAnswer>(url, { signal });

const refreshes = new EventTarget();

/** Sends a change, then has everything on the page asked for again. */
export const post = <TAnswer>(url: string, body: object) =>
  call<TAnswer>(url, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  }).finally(() => refreshes.dispatchEvent(new Event("refresh")));

export interface Loaded<TData> {
  /** Kept through an outage, and dropped once the server refuses it. */
  data?: TData;
  error?: ApiError;
}

const RETRY_MS = 3000;
const isOutage = ({ status }: ApiError) => status === 0 || status >= 500;

/** Loads for each new `key`, and again after each `everyMs`. Without `everyMs` only a failure is repeated. */
export function useLoad<TData>(
  key: string | undefined,
  load: (signal: AbortSignal) => Promise<TData>,
  everyMs?: number,
) {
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

export const useApi = <TData>(url: string | undefined, everyMs?: number) =>
  useLoad(url, (signal) => get<TData>(url ?? "", signal), everyMs);
