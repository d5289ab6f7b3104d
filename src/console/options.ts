import type { IncomingMessage } from "node:http";
import type { AnyRouter } from "@orpc/server";
import type { Actor, ApprovalRecord, AuditEvent, Capability, MaybePromise } from "../core/index.js";
import { optionRules as is } from "../core/internal.js";
import type { AgentStore, AuditFilter } from "../stores/types.js";
import { OWN_PAGES } from "./shared/http.js";

/** What `authorize` is asked about, for each action. */
export interface ConsoleRecords {
  "approval.view": ApprovalRecord;
  /** Asked only about a request that the actor may view. */
  "approval.decide": ApprovalRecord;
  /** Governs the trail, timelines, the chart and the export. */
  "audit.view": AuditEvent;
  "capability.view": Capability;
}

export type ConsoleAction = keyof ConsoleRecords;

/** Testing `action` narrows `record`. */
export type AuthorizeArguments = {
  [Action in ConsoleAction]: [actor: Actor, action: Action, record: ConsoleRecords[Action]];
}[ConsoleAction];

export type Authorize = (...question: AuthorizeArguments) => MaybePromise<boolean>;

/** The context of a screen's procedures. */
export interface ScreenContext {
  actor: Actor;
  request: Request;
}

/** A tab of the host's own, at `basePath/NAME`. */
export interface ConsoleScreen {
  label: string;
  /** Who has the tab, its script and its procedures. Only `true` allows. */
  authorize(actor: Actor): MaybePromise<boolean>;
  /** The source of one ES module, whose default export is a `DrawScreen`. */
  script: string;
  /** CSS, added to the page's own. */
  styles?: string | undefined;
  /** oRPC procedures, streams among them, whose context is a `ScreenContext`. */
  router?: AnyRouter | undefined;
}

export interface RequestWording {
  /** Stands for the input in the request's row. */
  preview?: string;
  /** They stand in the row and at the top of the request. */
  facts?: Record<string, string | undefined>;
  /** Stands beside the buttons. `path` is below `basePath`, as that of a screen is. */
  link?: { label: string; path: string } | undefined;
}

/** Puts a host's records into its own words. Each is asked only about what the viewer may see. */
export interface ConsoleWording {
  request?(record: ApprovalRecord): RequestWording | undefined;
  /** A name for the event's actor, and what its call was about. */
  event?(event: AuditEvent): MaybePromise<{ actorName?: string; subject?: string } | undefined>;
  /** The filter for what was typed as the trail's actor. @default `{ actorId: text }` */
  findActor?(text: string): Pick<AuditFilter, "actorId" | "correlationId">;
  /** Whether a capability only gives a permission, so that a completed call reads "Allowed". @default none does */
  onlyPermits?(capabilityId: string): boolean;
}

export interface ConsoleOptions {
  /**
   * Who is signed in, asked on every request. A `Response`, such as a redirect to sign in, is sent as it is.
   * Through `listener`, `incoming` is Node's request, with whatever middleware has put on it.
   */
  authenticate(request: Request, incoming?: IncomingMessage): MaybePromise<Actor | Response | null | undefined>;
  /** Asked about each record. Only `true` allows. */
  // TypeScript would refuse `(actor) => …` as an `Authorize`. This accepts it, and still types its parameters.
  authorize: Authorize | CallableFunction;
  /** Where the audit trail is read. @default none: the console has the inbox and the catalogue */
  store?: Pick<AgentStore, "queryAudit"> | undefined;
  /** The path that the console is mounted at, such as "/console". @default "/" */
  basePath?: string | undefined;
  /** Names the page. @default "Agent console" */
  title?: string | undefined;
  /** More tabs, by name. @default none */
  screens?: Record<string, ConsoleScreen> | undefined;
  wording?: ConsoleWording | undefined;
  /** Hears of faults that the page is told nothing about. The original is `error.cause`. @default the runtime's */
  onError?(error: Error): unknown;
}

const isPath = (path: unknown) => typeof path === "string" && /^(\/(?!\.\.?(\/|$))[\w.~@-]+)*\/?$/.test(path);

const screenRule = is.shape(
  { label: is.text, authorize: is.callback, script: is.text, styles: is.string, router: is.anything },
  ["label", "authorize", "script"],
);
const TAKEN_NAMES = [...OWN_PAGES, "api"];
const screenName = is.satisfying(
  (name) => /^[a-z][a-z\d-]*$/.test(`${name}`) && !TAKEN_NAMES.includes(`${name}`),
  `named in lower-case letters, digits and dashes, and not ${TAKEN_NAMES.join(", ")}`,
);
const screensRule: is.Rule = (screens, at) =>
  is.isRecord(screens)
    ? Object.entries(screens).flatMap(([name, screen]) => [
        ...screenName(name, `${at}.${name}`),
        ...screenRule(screen, `${at}.${name}`),
      ])
    : [`${at} must be an object of screens, by name`];

export const optionsRule = is.shape(
  {
    authenticate: is.callback,
    authorize: is.callback,
    store: is.withMethods("queryAudit"),
    basePath: is.satisfying(isPath, 'a path such as "/console", made of letters, digits and . _ ~ @ -'),
    title: is.text,
    screens: screensRule,
    wording: is.shape({ request: is.callback, event: is.callback, findActor: is.callback, onlyPermits: is.callback }),
    onError: is.callback,
  },
  ["authenticate", "authorize"],
);
