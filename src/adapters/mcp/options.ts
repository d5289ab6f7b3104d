import { type AuthInfo, localhostAllowedHostnames } from "@modelcontextprotocol/server";
import type { MaybePromise } from "../../core/index.js";
import { optionRules as is, oauthScopesRule } from "../../core/internal.js";
import { type ToolCaller, type ToolSetOptions, toolSetRules } from "../tools/options.js";

/** What is known of who sent one request. Over stdio it is empty: whoever started the process is the caller. */
export interface MCPSession {
  /** What `auth` verified, or else what your own authentication passed to `fetch`. */
  authInfo?: AuthInfo | undefined;
  /** The HTTP request. Leave its body unread. */
  request?: Request | undefined;
  /** The token of `authInfo`, else that of the `Authorization: Bearer` header, which nothing has verified. */
  token?: string | undefined;
}

export interface MCPCaller<TContext = object> extends ToolCaller<TContext> {
  /** The OAuth scopes granted. @default those of `authInfo`; with none, no scopes over HTTP and all over stdio */
  scopes?: readonly string[] | undefined;
}

export interface MCPAuthOptions {
  /** The public URL of this MCP endpoint. A token must have been issued for it. */
  resource: string;
  /** The authorization server, exactly as its metadata and tokens name it. */
  issuer: string;
  /** What every request needs, and so what a client first asks for. @default none */
  scopes?: readonly string[] | undefined;
  /**
   * Gives what a token stands for, with its `resource` and `expiresAt`, or nothing if it is not good.
   * @default verifies a JWT with the issuer's published keys, and puts its claims in `extra`
   */
  verifyAccessToken?(token: string): MaybePromise<AuthInfo | undefined | null>;
}

export interface MCPServerOptions<TContext = object> extends ToolSetOptions {
  /** Runs for every request. Returning nothing refuses the credential (401); throwing is an outage (503). */
  createContext(session: MCPSession): MaybePromise<MCPCaller<TContext> | undefined | null>;
  /** Has HTTP clients sign in with OAuth. */
  auth?: MCPAuthOptions | undefined;
  /** @default { name: "orpc-agent", version: this package's } */
  serverInfo?: { name: string; version: string; title?: string } | undefined;
  /** What a client may tell its model about the server as a whole. */
  instructions?: string | undefined;
  /** The host names that `fetch` answers to, without ports; "*" is any. @default loopback, and that of `auth.resource` */
  allowedHosts?: readonly string[] | undefined;
  /** The host names of the web pages that may call `fetch`. @default the named `allowedHosts` */
  allowedOrigins?: readonly string[] | undefined;
  /** The largest HTTP body or line of stdio. @default twice the runtime's `defaults.maxInputBytes` */
  maxMessageBytes?: number | undefined;
}

const isHostName = (value: unknown) => typeof value === "string" && /^(\[[\da-f:.]+\]|[\w.-]+)$/i.test(value);
const HOST_NAME = 'a host name with no scheme or port, such as "example.com"';

function isSecureUrl(value: unknown): boolean {
  if (typeof value !== "string" || !URL.canParse(value) || /[?#]/.test(value)) return false;
  const { protocol, hostname } = new URL(value);
  return protocol === "https:" || (protocol === "http:" && localhostAllowedHostnames().includes(hostname));
}

const urlRule = is.satisfying(isSecureUrl, "an https URL, or an http one on loopback, with no query or fragment");

export const mcpOptionsRule = is.shape(
  {
    ...toolSetRules,
    createContext: is.callback,
    auth: is.shape({ resource: urlRule, issuer: urlRule, scopes: oauthScopesRule, verifyAccessToken: is.callback }, [
      "resource",
      "issuer",
    ]),
    serverInfo: is.shape({ name: is.text, version: is.text, title: is.text }, ["name", "version"]),
    instructions: is.text,
    allowedHosts: is.listOf(is.satisfying((value) => value === "*" || isHostName(value), HOST_NAME)),
    allowedOrigins: is.listOf(is.satisfying(isHostName, HOST_NAME)),
    maxMessageBytes: is.integer(1024),
  },
  ["createContext"],
);
