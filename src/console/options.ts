import type { IncomingMessage } from "node:http";
import {
  type Actor,
  type ApprovalRecord,
  type AuditEvent,
  type Capability,
  optionRules as is,
  type MaybePromise,
} from "../core/index.js";
import type { AgentStore } from "../stores/types.js";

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
  /** Hears of faults that the page is told nothing about. The original is `error.cause`. @default the runtime's */
  onError?(error: Error): unknown;
}

const isPath = (path: unknown) => typeof path === "string" && /^(\/(?!\.\.?(\/|$))[\w.~@-]+)*\/?$/.test(path);

export const optionsRule = is.shape(
  {
    authenticate: is.callback,
    authorize: is.callback,
    store: is.withMethods("queryAudit"),
    basePath: is.satisfying(isPath, 'a path such as "/console", made of letters, digits and . _ ~ @ -'),
    title: is.text,
    onError: is.callback,
  },
  ["authenticate", "authorize"],
);
