import type { IncomingMessage } from "node:http";
import { type AgentRuntime, optionRules as is, untyped } from "../core/index.js";
import { decide, detailOf, findApproval, inputOf, listApprovals } from "./approvals.js";
import { listCapabilities } from "./catalogue.js";
import { createDocuments } from "./document.js";
import { notFound, Refused, refusalOf, refuseCrossSite, SAFETY_HEADERS } from "./http.js";
import { type NodeListener, toListener } from "./node.js";
import { type ConsoleOptions, optionsRule } from "./options.js";
import { countOutcomes, exportEvents, listEvents, storyOf } from "./trail.js";
import { personOf, type Site, Visit } from "./visit.js";
import { CLOCK_HEADER, type Refusal, type Session } from "./wire.js";

export type { Authorize, ConsoleAction, ConsoleOptions, ConsoleRecords } from "./options.js";

/** A fetch handler. It never rejects, and holds nothing open. */
export interface AgentConsole {
  (request: Request): Promise<Response>;
  /** The same, for `node:http` and Express. */
  listener: NodeListener;
}

const PAGES = /^(\/(approvals(\/[^/]+)?|audit|timeline|catalogue))?\/?$/;
const ONE_APPROVAL = /^\/api\/approvals\/([^/]+)(\/input|\/events|\/decision)?$/;

const sessionOf = ({ actor, site }: Visit): Session => ({ viewer: personOf(actor), hasTrail: !!site.options.store });

const LISTS = new Map<string, (visit: Visit, query: URLSearchParams) => object>([
  ["/api/session", sessionOf],
  ["/api/approvals", listApprovals],
  ["/api/events", listEvents],
  ["/api/outcomes", countOutcomes],
  ["/api/catalogue", listCapabilities],
]);

const APPROVAL_PARTS = new Map<string, typeof detailOf | typeof inputOf | typeof storyOf>([
  ["/input", inputOf],
  ["/events", storyOf],
  ["/decision", decide],
]);

async function answer(visit: Visit, path: string, query: URLSearchParams): Promise<object> {
  const list = LISTS.get(path);
  if (list) return list(visit, query);
  const [, id, part = ""] = ONE_APPROVAL.exec(path) ?? [];
  if (!id) throw notFound();
  return (APPROVAL_PARTS.get(part) ?? detailOf)(visit, await findApproval(visit, id));
}

function refuseMethod({ method }: Request, path: string): void {
  const allowed = ONE_APPROVAL.exec(path)?.[2] === "/decision" ? ["POST"] : ["GET", "HEAD"];
  if (!allowed.includes(method)) throw new Refused(405, "METHOD_NOT_ALLOWED", `Use ${allowed[0]} here.`);
}

/** Serves the inbox, the audit trail and the catalogue under `basePath`. */
export function createConsole<TRouter>(runtime: AgentRuntime<TRouter>, options: ConsoleOptions): AgentConsole {
  is.assertValid("console runtime", runtime, is.withMethods("invoke", "inspect", "now"));
  is.assertValid("console options", options, optionsRule);
  const { title = "Agent console", onError } = options;
  const basePath = (options.basePath ?? "").replace(/\/$/, "");
  const documents = createDocuments(basePath, title);
  const site: Site = {
    runtime: untyped(runtime),
    options,
    report(what, cause) {
      if (!onError) return runtime.report(what, cause);
      (async () => onError(new Error(what, { cause })))().catch(() => runtime.report(what, cause));
    },
  };

  async function serve(request: Request, url: URL, path: string, incoming?: IncomingMessage): Promise<Response> {
    const isPage = PAGES.test(path);
    if (!url.pathname.startsWith(basePath) || !(isPage || path.startsWith("/api/"))) throw notFound();
    refuseCrossSite(request, url, isPage);
    refuseMethod(request, path);
    const visit = await Visit.begin(site, request, incoming);
    if (!(visit instanceof Visit)) return visit;
    if (isPage) return documents.app();
    if (path === "/api/export") return exportEvents(visit, url.searchParams);
    const body = await answer(visit, path, url.searchParams);
    return Response.json(body, { headers: { ...SAFETY_HEADERS, [CLOCK_HEADER]: `${runtime.now().getTime()}` } });
  }

  async function handle(request: Request, incoming?: IncomingMessage): Promise<Response> {
    const url = new URL(request.url);
    const path = url.pathname.slice(basePath.length);
    try {
      return await serve(request, url, path, incoming);
    } catch (error) {
      const refusal = refusalOf(error);
      const { status, code, message, cause } = refusal;
      if (status >= 500) site.report("The console could not answer", cause);
      if (!path.startsWith("/api/")) return documents.refusal(refusal);
      return Response.json({ error: { code, message } } satisfies Refusal, { status, headers: SAFETY_HEADERS });
    }
  }

  return Object.assign((request: Request) => handle(request), { listener: toListener(handle) });
}
