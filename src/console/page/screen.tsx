import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { DrawScreen } from "../shared/screen.js";
import { clientAt } from "./api.js";
import { useLoad } from "./load.js";
import { Await } from "./parts.js";
import { href, navigate, type PageRoute } from "./router.js";

function Canvas({ name, route, draw }: { name: string; route: PageRoute; draw: DrawScreen }) {
  const element = useRef<HTMLDivElement>(null);
  const { api, leaving } = useMemo(
    () => ({ api: clientAt(`/api/screens/${name}`), leaving: new AbortController() }),
    [],
  );
  useEffect(() => () => leaving.abort(), []);
  // At once, or a field that keeps its text in the address would be set back while someone types.
  useLayoutEffect(() => {
    const { signal } = leaving;
    const props = { api, path: route.path.slice(1), query: route.query, href, navigate, signal };
    // A stream that is cut off because the viewer left is no fault.
    (async () => draw(element.current, props))().catch((error) => signal.aborted || reportError(error));
  }, [route]);
  return <div class="screen" ref={element} />;
}

/** One of the host's own screens, whose script is fetched when it is first opened. */
export function HostScreen({ name, route }: { name: string; route: PageRoute }) {
  // A browser remembers that an address failed to import, so each try has its own.
  const tries = useRef(0);
  const script = useLoad(
    name,
    (): Promise<{ default: DrawScreen }> => import(href("/api/script", { screen: name, try: tries.current++ })),
  );
  return <Await of={script}>{(loaded) => <Canvas name={name} route={route} draw={loaded.default} />}</Await>;
}
