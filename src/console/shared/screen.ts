/** What a screen's script is given. `TApi` is oRPC's `RouterClient` of the screen's router. */
export interface ScreenProps<TApi = unknown> {
  api: TApi;
  /** The segments of the address below the screen's own, still percent-encoded. */
  path: string[];
  query: Record<string, string | undefined>;
  /** The address of one of the console's pages, such as `href("/fleet/a", { tab: "screen" })`. */
  href(path: string, query?: Record<string, string | number | undefined>): string;
  /** Goes to such an address without loading the page again. */
  navigate(to: string, options?: { replace?: boolean }): void;
  /** Aborts when the viewer leaves the screen. */
  signal: AbortSignal;
}

/** Called with the same element when the screen opens, and whenever the address changes within it. */
export type DrawScreen<TApi = unknown, TElement = unknown> = (element: TElement, props: ScreenProps<TApi>) => unknown;
