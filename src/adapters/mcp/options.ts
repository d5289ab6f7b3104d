import type { AuthInfo } from "@modelcontextprotocol/server";
import { optionRules as is, type MaybePromise } from "../../core/index.js";
import { type Caller, type ToolSetOptions, toolSetRules } from "../tools/options.js";

/** What is known of who sent one request. Over stdio it is empty: whoever started the process is the caller. */
export interface MCPSession {
  /** What your own authentication passed to `fetch`. */
  authInfo?: AuthInfo | undefined;
  /** The HTTP request. Leave its body unread. */
  request?: Request | undefined;
  /** The token of `authInfo`, else that of the `Authorization: Bearer` header, which nothing has verified. */
  token?: string | undefined;
}

export interface MCPServerOptions<TContext = object> extends ToolSetOptions {
  /** Runs for every request. Returning nothing, or throwing, refuses it. */
  createContext(session: MCPSession): MaybePromise<Caller<TContext> | undefined | null>;
  /** @default { name: "orpc-agent", version: this package's } */
  serverInfo?: { name: string; version: string; title?: string } | undefined;
  /** What a client may tell its model about the server as a whole. */
  instructions?: string | undefined;
  /** The host names that `fetch` answers to, without ports; "*" is any. @default localhost, 127.0.0.1 and [::1] */
  allowedHosts?: readonly string[] | undefined;
  /** The host names of the web pages that may call `fetch`. @default the named `allowedHosts` */
  allowedOrigins?: readonly string[] | undefined;
  /** The largest HTTP body or line of stdio. @default twice the runtime's `defaults.maxInputBytes` */
  maxMessageBytes?: number | undefined;
}

const isHostName = (value: unknown) => typeof value === "string" && /^(\[[\da-f:.]+\]|[\w.-]+)$/i.test(value);
const HOST_NAME = 'a host name with no scheme or port, such as "example.com"';

export const mcpOptionsRule = is.shape(
  {
    ...toolSetRules,
    createContext: is.callback,
    serverInfo: is.shape({ name: is.text, version: is.text, title: is.text }, ["name", "version"]),
    instructions: is.text,
    allowedHosts: is.listOf(is.satisfying((value) => value === "*" || isHostName(value), HOST_NAME)),
    allowedOrigins: is.listOf(is.satisfying(isHostName, HOST_NAME)),
    maxMessageBytes: is.integer(1024),
  },
  ["createContext"],
);
