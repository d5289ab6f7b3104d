// The library's console on loopback. Any local user can reach the port, so only a one-time link lets a browser in.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { createConsole } from "../../console/index.js";
import type { Env } from "../contract/protocol.js";
import { ownersPorts } from "../permissions/sandbox/hosts.js";
import type { Log } from "../system/log.js";
import { type FleetScreenDependencies, fleetScreen, IN_CONSOLE, type Opener } from "./console-fleet.js";
import { newSecret, Passes } from "./console-passes.js";
import { PoolRelay } from "./console-relay.js";
import { consoleWording, type WordingDependencies } from "./console-wording.js";

const LINK_MS = 5 * 60_000;
const SESSION_MS = 12 * 3_600_000;
const COOKIE = "orcr_console";
const TURNED_AWAY = "This link has been used, or has expired. Get a new one with: orcr console\n";

const secretsIn = (cookies: string | null = "") =>
  (cookies ?? "").split(/;\s*/).flatMap((pair) => (pair.startsWith(`${COOKIE}=`) ? pair.slice(COOKIE.length + 1) : []));

export type ServedConsole = Awaited<ReturnType<typeof openSite>>;

export async function openSite(parts: WordingDependencies & FleetScreenDependencies & { log: Log }, port = 0) {
  const { runtime, records, log, home } = parts;
  const links = new Passes<Env>(LINK_MS);
  const sessions = new Passes<Opener>(SESSION_MS);
  const sessionOf = (cookies?: string | null) => secretsIn(cookies).flatMap((secret) => sessions.find(secret) ?? [])[0];
  function openerOf({ headers }: Request): Opener {
    const session = sessionOf(headers.get("cookie"));
    if (!session) throw new Error("The session ended during the request.");
    return session.holder;
  }
  // Cookies ignore ports. Under a path that nobody can guess, this one never reaches a server that an agent runs.
  const basePath = `/${newSecret()}`;
  const { listener } = createConsole(runtime, {
    basePath,
    title: "orcr",
    store: records,
    authenticate: () => ({ id: IN_CONSOLE.id, kind: "user", displayName: "owner" }),
    authorize: () => true,
    screens: { fleet: fleetScreen(parts, openerOf) },
    wording: consoleWording(parts),
    onError: (error) => log.error(error.message, error.cause),
  });

  const http = createServer((request, response) => {
    const { method, url = "" } = request;
    const env = method === "GET" && url.startsWith("/open/") && links.spend(url.slice("/open/".length));
    const session = sessionOf(request.headers.cookie);
    if (env) {
      const { secret } = sessions.issue({ env, relay: new PoolRelay({ ...env, ORCR_HOME: home.root }) });
      // A strict cookie is withheld from a redirect that another site began. The console refuses such sites itself.
      const cookie = `${COOKIE}=${secret}; Path=${basePath}; HttpOnly; SameSite=Lax`;
      response
        .writeHead(303, { location: `${basePath}/fleet`, "set-cookie": cookie, "cache-control": "no-store" })
        .end();
    } else if (session) {
      // A stream ends with its session.
      const ending = setTimeout(() => response.destroy(), session.expiresAt - Date.now()).unref();
      response.on("close", () => clearTimeout(ending));
      void listener(request, response);
    } else response.writeHead(401, { "content-type": "text/plain", "cache-control": "no-store" }).end(TURNED_AWAY);
  });
  await once(http.listen(port, "127.0.0.1"), "listening");
  const bound = (http.address() as AddressInfo).port;
  ownersPorts.add(bound);

  return {
    port: bound,
    link(env: Env) {
      const { secret, expiresAt } = links.issue(env);
      return { url: `http://127.0.0.1:${bound}/open/${secret}`, expires_at: new Date(expiresAt).toISOString() };
    },
    close() {
      http.close();
      http.closeAllConnections();
      ownersPorts.delete(bound);
      links.clear();
      for (const { relay } of sessions.clear()) relay.close();
    },
  };
}
