// A host's own screens: who has them, their scripts and their procedures.
import type { AnyRouter } from "@orpc/server";
import { notFound, SAFETY_HEADERS } from "../http.js";
import type { ConsoleScreen } from "../options.js";
import { type Viewer, within } from "../viewer.js";
import { procedure, reported } from "./base.js";

const declaredFor = ({ site }: Viewer) => Object.entries(site.options.screens ?? {});

async function isOpenTo(viewer: Viewer, screen: ConsoleScreen): Promise<boolean> {
  const { policyTimeoutMs } = viewer.runtime.inspect().defaults;
  const ask = () => within(policyTimeoutMs, "authorize", screen.authorize(viewer.actor));
  return (await viewer.askHost(`authorize failed on the screen ${screen.label}`, ask)) === true;
}

export async function screensOf(viewer: Viewer) {
  const tabs = declaredFor(viewer).map(async ([name, screen]) =>
    (await isOpenTo(viewer, screen)) ? [{ name, label: screen.label }] : [],
  );
  return (await Promise.all(tabs)).flat();
}

export async function screenScript(viewer: Viewer, query: URLSearchParams): Promise<Response> {
  const [, screen] = declaredFor(viewer).find(([name]) => name === query.get("screen")) ?? [];
  if (!screen || !(await isOpenTo(viewer, screen))) throw notFound();
  return new Response(screen.script, {
    headers: { ...SAFETY_HEADERS, "content-type": "text/javascript; charset=utf-8" },
  });
}

const isStream = (output: unknown): output is AsyncIterable<unknown> =>
  typeof output === "object" && output !== null && Symbol.asyncIterator in output && "next" in output;

/** A stream fails after the middleware has returned, so it needs a watch of its own. */
async function* watched({ site, request }: Viewer, stream: AsyncIterable<unknown>) {
  try {
    return yield* stream;
  } catch (error) {
    if (!request.signal.aborted) throw reported(site, error);
  }
}

function guarded(screen: ConsoleScreen): AnyRouter {
  const guard = procedure.use(async ({ context: { viewer }, next }) => {
    if (!(await isOpenTo(viewer, screen))) throw notFound();
    const result = await next();
    return isStream(result.output) ? { ...result, output: watched(viewer, result.output) } : result;
  });
  return guard.router(screen.router ?? {});
}

export const screenRouters = (screens: Record<string, ConsoleScreen>) =>
  Object.fromEntries(Object.entries(screens).map(([name, screen]) => [name, guarded(screen)]));
