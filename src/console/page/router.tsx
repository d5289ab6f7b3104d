import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { leavePlace, restorePlace } from "./place.js";

export type PageQuery = Record<string, string | number | undefined>;

const basePath = document.body.dataset.base ?? "";

export function href(path: string, query: PageQuery = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value || value === 0 ? [[name, `${value}`]] : []));
  return basePath + path + (given.length > 0 ? `?${new URLSearchParams(given)}` : "");
}

export const address = () => location.pathname + location.search;

/** `scroll` is for a link: it goes to the top, or back to where the reader last was at that address. */
export function navigate(to: string, { replace, scroll }: { replace?: boolean; scroll?: "top" | "back" } = {}): void {
  history[replace ? "replaceState" : "pushState"]({ isOpened: scroll === "top" }, "", to);
  dispatchEvent(new PopStateEvent("popstate", { state: { scroll: scroll ?? "stay" } }));
}

/** For a pane that a link opens. It takes the focus, or the keyboard would have the rest of the list to get through. */
export function useOpenedPane() {
  const ref = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (history.state?.isOpened) ref.current?.focus({ preventScroll: true });
  }, []);
  return { ref, tabIndex: -1 };
}

export interface PageRoute {
  /** The segments of the path below `basePath`, still percent-encoded. */
  path: string[];
  query: Record<string, string | undefined>;
}

const currentRoute = (): PageRoute => ({
  path: location.pathname.slice(basePath.length).split("/").filter(Boolean),
  query: Object.fromEntries([...new URLSearchParams(location.search)].filter(([, value]) => value !== "")),
});

/** For the page's frame, which lasts as long as the page does. */
export function useRoute(): PageRoute {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    let shown = address();
    history.scrollRestoration = "manual";
    restorePlace(shown);
    addEventListener("pagehide", () => leavePlace(shown));
    addEventListener("popstate", ({ state }) => {
      leavePlace(shown);
      shown = address();
      setRoute(currentRoute());
      const scroll = state?.scroll ?? "back";
      if (scroll === "top") scrollTo(0, 0);
      if (scroll === "back") restorePlace(shown);
    });
  }, []);
  return route;
}

interface LinkProps {
  to: string;
  current?: boolean;
  /** Leads back to the place that the reader left. */
  back?: boolean;
  class?: string;
  title?: string;
  children: ComponentChildren;
}

export function Link({ to, current, back, ...rest }: LinkProps) {
  function follow(event: MouseEvent) {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(to, { scroll: back ? "back" : "top" });
  }
  return <a {...rest} href={to} aria-current={current ? "page" : undefined} onClick={follow} />;
}
