// The library's console on loopback. Any local user can reach the port, so only a one-time link lets a browser in.

import { hash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { createConsole } from "../../console/index.js";
import type { Log } from "../system/log.js";
import { consoleWording, type WordingDependencies } from "./console-wording.js";

const LINK_MS = 5 * 60_000;
const SESSION_MS = 12 * 3_600_000;
const COOKIE = "orcr_console";
const TURNED_AWAY = "This link has been used, or has expired. Get a new one with: orcr console\n";

const newSecret = () => randomBytes(24).toString("base64url");

/** Secrets that are good for a time. They are looked up by hash, so that the time taken gives nothing away. */
class Passes {
  readonly #expiries = new Map<string, number>();

  constructor(private readonly lifetimeMs: number) {}

  issue() {
    const secret = newSecret();
    const expiresAt = Date.now() + this.lifetimeMs;
    this.#expiries.set(hash("sha256", secret), expiresAt);
    return { secret, expiresAt };
  }

  accepts(secret: string): boolean {
    return Date.now() < (this.#expiries.get(hash("sha256", secret)) ?? 0);
  }

  spend(secret: string): boolean {
    return this.accepts(secret) && this.#expiries.delete(hash("sha256", secret));
  }
}

const sessionsIn = ({ headers }: IncomingMessage) =>
  (headers.cookie ?? "")
    .split(/;\s*/)
    .flatMap((pair) => (pair.startsWith(`${COOKIE}=`) ? pair.slice(COOKIE.length + 1) : []));

export type ServedConsole = Awaited<ReturnType<typeof openSite>>;

export async function openSite(parts: WordingDependencies & { log: Log }, port = 0) {
  const { runtime, records, log } = parts;
  const links = new Passes(LINK_MS);
  const sessions = new Passes(SESSION_MS);
  // Cookies ignore ports. Under a path that nobody can guess, this one never reaches a server that an agent runs.
  const basePath = `/${newSecret()}`;
  const { listener } = createConsole(runtime, {
    basePath,
    title: "orcr",
    store: records,
    authenticate: () => ({ id: "console", kind: "user", displayName: "owner" }),
    authorize: () => true,
    wording: consoleWording(parts),
    onError: (error) => log.error(error.message, error.cause),
  });

  const http = createServer((request, response) => {
    const { method, url = "" } = request;
    if (method === "GET" && url.startsWith("/open/") && links.spend(url.slice("/open/".length))) {
      // A strict cookie is withheld from a redirect that another site began. The console refuses such sites itself.
      const cookie = `${COOKIE}=${sessions.issue().secret}; Path=${basePath}; HttpOnly; SameSite=Lax`;
      response.writeHead(303, { location: `${basePath}/`, "set-cookie": cookie, "cache-control": "no-store" }).end();
    } else if (sessionsIn(request).some((secret) => sessions.accepts(secret))) void listener(request, response);
    else response.writeHead(401, { "content-type": "text/plain", "cache-control": "no-store" }).end(TURNED_AWAY);
  });
  await once(http.listen(port, "127.0.0.1"), "listening");
  const bound = (http.address() as AddressInfo).port;

  return {
    port: bound,
    link() {
      const { secret, expiresAt } = links.issue();
      return { url: `http://127.0.0.1:${bound}/open/${secret}`, expires_at: new Date(expiresAt).toISOString() };
    },
    close() {
      http.close();
      http.closeAllConnections();
    },
  };
}
