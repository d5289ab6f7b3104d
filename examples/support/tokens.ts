// Stands in for an application's own authentication: random bearer tokens that last as long as the process.
import { createHash, randomBytes } from "node:crypto";
import type { Actor } from "orpc-agent";

// Tokens are looked up by their hash, so that the time a lookup takes says nothing about them.
const hashOf = (token: string) => createHash("sha256").update(token).digest("hex");
const holders = new Map<string, Actor>();

export function issueToken(actor: Actor): string {
  const token = randomBytes(24).toString("hex");
  holders.set(hashOf(token), actor);
  return token;
}

export const holderOf = (token: string | undefined): Actor | undefined =>
  token ? holders.get(hashOf(token)) : undefined;

/** A link with `?token=` signs a browser in: the token moves to a cookie, and out of the address bar. */
export function signIn(request: Request): Actor | Response | undefined {
  const { searchParams, pathname, port } = new URL(request.url);
  // Cookies are shared among a host's ports, so each server needs its own name.
  const name = `shop_${port}`;
  const token = searchParams.get("token") ?? undefined;
  if (holderOf(token)) {
    const cookie = `${name}=${token}; Path=/console; HttpOnly; SameSite=Lax`;
    return new Response(null, { status: 303, headers: { location: pathname, "set-cookie": cookie } });
  }
  return holderOf(new RegExp(`(?:^|; )${name}=(\\w+)`).exec(request.headers.get("cookie") ?? "")?.[1]);
}
