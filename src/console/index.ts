import type { IncomingMessage } from "node:http";
import { RPCHandler } from "@orpc/server/fetch";
import type { AgentRuntime } from "../core/index.js";
import { optionRules as is, untyped } from "../core/internal.js";
import { reported } from "./api/base.js";
import { exportEvents } from "./api/export.js";
import { router } from "./api/router.js";
import { screenRouters, screenScript } from "./api/screens.js";
import { createDocuments } from "./document.js";
import { notFound, refusal, refuseCrossSite, SAFETY_HEADERS, statusOf, withJsonBody } from "./http.js";
import { type NodeListener, toListener } from "./node.js";
import { type ConsoleOptions, optionsRule } from "./options.js";
import { CLOCK_HEADER, OWN_PAGES } from "./shared/http.js";
import { type ConsoleSite, Viewer } from "./viewer.js";

export type {
  Authorize,
  ConsoleAction,
  ConsoleOptions,
  ConsoleRecords,
  ConsoleScreen,
  ConsoleWording,
  RequestWording,
  ScreenContext,
} from "./options.js";
export type { DrawScreen, ScreenProps } from "./shared/screen.js";

/** A fetch handler. It never rejects. */
export interface AgentConsole {
  (request: Request): Promise<Response>;
  /** The same, for `node:http` and Express. */
  listener: NodeListener;
}

/** What a browser fetches by address, and so cannot be a procedure. */
const FILES = new Map([
  ["/api/export", exportEvents],
  ["/api/script", screenScript],
]);

/** Serves the inbox, the audit trail, the catalogue and the host's own screens under `basePath`. */
export function createConsole<TRouter>(runtime: AgentRuntime<TRouter>, options: ConsoleOptions): AgentConsole {
  is.assertValid("console runtime", runtime, is.withMethods("invoke", "inspect", "now"));
  is.assertValid("console options", options, optionsRule);
  const { title = "Agent console", screens = {}, onError } = options;
  const basePath = (options.basePath ?? "").replace(/\/$/, "");
  const screenStyles = Object.values(screens).map(({ styles }) => styles);
  const documents = createDocuments(basePath, title, screenStyles.join(""));
  const pages = ["", ...OWN_PAGES, ...Object.keys(screens)];
  const api = new RPCHandler({ ...router, screens: screenRouters(screens) });
  const site: ConsoleSite = {
    runtime: untyped(runtime),
    options,
    report(what, cause) {
      if (!onError) return runtime.report(what, cause);
      (async () => onError(new Error(what, { cause })))().catch(() => runtime.report(what, cause));
    },
  };

  async function callProcedure(viewer: Viewer): Promise<Response> {
    const { actor, request } = viewer;
    const prefix = `${basePath}/api` as `/${string}`;
    const { response } = await api.handle(await withJsonBody(request), { prefix, context: { viewer, actor, request } });
    if (!response) throw notFound();
    const headers = { ...SAFETY_HEADERS, [CLOCK_HEADER]: `${runtime.now().getTime()}` };
    for (const [name, value] of Object.entries(headers)) response.headers.set(name, value);
    return response;
  }

  async function serve(request: Request, url: URL, path: string, incoming?: IncomingMessage): Promise<Response> {
    const [before, first = ""] = path.split("/");
    const isPage = pages.includes(first);
    if (!url.pathname.startsWith(basePath) || before || !(isPage || first === "api")) throw notFound();
    refuseCrossSite(request, url, isPage);
    const file = FILES.get(path);
    const methods = isPage || file ? ["GET", "HEAD"] : ["POST"];
    if (!methods.includes(request.method)) throw refusal("METHOD_NOT_SUPPORTED", `Use ${methods[0]} here.`);
    const viewer = await Viewer.signIn(site, request, incoming);
    if (!(viewer instanceof Viewer)) return viewer;
    if (isPage) return documents.app();
    return file ? file(viewer, url.searchParams) : callProcedure(viewer);
  }

  async function handle(request: Request, incoming?: IncomingMessage): Promise<Response> {
    const url = new URL(request.url);
    const path = url.pathname.slice(basePath.length);
    try {
      return await serve(request, url, path, incoming);
    } catch (error) {
      const refused = reported(site, error);
      const status = statusOf(refused);
      if (!path.startsWith("/api/")) return documents.refusal(status, refused.message);
      return Response.json({ json: refused.toJSON() }, { status, headers: SAFETY_HEADERS });
    }
  }

  return Object.assign((request: Request) => handle(request), { listener: toListener(handle) });
}
