import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";

export type Query = Record<string, string | number | undefined>;

const basePath = document.body.dataset.base ?? "";

export function href(path: string, query: Query = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value || value === 0 ? [[name, `${value}`]] : []));
  return basePath + path + (given.length > 0 ? `?${new URLSearchParams(given)}` : "");
}

export function navigate(to: string, { replace = false } = {}): void {
  history[replace ? "replaceState" : "pushState"](null, "", to);
  dispatchEvent(new PopStateEvent("popstate"));
}

export interface Route {
  /** The segments of the path below `basePath`, still percent-encoded. */
  path: string[];
  query: Record<string, string | undefined>;
}

const currentRoute = (): Route => ({
  path: location.pathname.slice(basePath.length).split("/").filter(Boolean),
  query: Object.fromEntries(new URLSearchParams(location.search)),
});

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const update = () => setRoute(currentRoute());
    addEventListener("popstate", update);
    return () => removeEventListener("popstate", update);
  }, []);
  return route;
}

interface LinkProps {
  to: string;
  current?: boolean;
  class?: string;
  title?: string;
  children: ComponentChildren;
}

export function Link({ to, current, ...rest }: LinkProps) {
  function follow(event: MouseEvent) {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(to);
    scrollTo(0, 0);
  }
  return <a {...rest} href={to} aria-current={current ? "page" : undefined} onClick={follow} />;
}
