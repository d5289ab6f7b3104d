// Verifies access tokens that are JWTs (RFC 9068), with the keys that their issuer publishes.
import type { AuthInfo } from "@modelcontextprotocol/server";
import type { JWTVerifyGetKey } from "jose";

const DISCOVERY_TIMEOUT_MS = 5000;
/** The failures that are the issuer's. Any other of jose's is the token's. */
const OUTAGES = ["ERR_JOSE_GENERIC", "ERR_JWKS_TIMEOUT", "ERR_JWKS_INVALID"];

/** Where RFC 8414 and OpenID Connect put an issuer's metadata, in the order that MCP gives. */
function metadataUrls(issuer: string): Set<string> {
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, "");
  return new Set([
    `${origin}/.well-known/oauth-authorization-server${path}`,
    `${origin}/.well-known/openid-configuration${path}`,
    `${origin}${path}/.well-known/openid-configuration`,
  ]);
}

async function keysUrlOf(issuer: string): Promise<URL> {
  for (const url of metadataUrls(issuer)) {
    const response = await fetch(url, { signal: AbortSignal.timeout(DISCOVERY_TIMEOUT_MS) });
    const metadata = Object(await response.json().catch(() => undefined));
    if (!response.ok || !metadata.jwks_uri) continue;
    if (metadata.issuer === issuer) return new URL(metadata.jwks_uri);
    throw new Error(`auth.issuer is "${issuer}", but that server calls itself "${metadata.issuer}".`);
  }
  throw new Error(`${issuer} publishes no metadata with a jwks_uri. Check auth.issuer, or set auth.verifyAccessToken.`);
}

export function jwtVerifier(issuer: string, resource: URL): (token: string) => Promise<AuthInfo | undefined> {
  const audience = [resource.href, resource.href.replace(/\/$/, "")];
  let keys: Promise<JWTVerifyGetKey> | undefined;
  return async (token) => {
    const { createRemoteJWKSet, errors, jwtVerify } = await import("jose");
    const findKey: JWTVerifyGetKey = async (...parts) => {
      keys ??= keysUrlOf(issuer).then(createRemoteJWKSet, (error) => {
        keys = undefined;
        throw error;
      });
      return (await keys)(...parts);
    };
    try {
      const { payload } = await jwtVerify(token, findKey, { issuer, audience });
      // Such a token is bound to its holder's key, by DPoP or a certificate, and nothing here checks the proof.
      if (payload.cnf !== undefined) return undefined;
      const scopes = [payload.scope ?? payload.scp ?? []].flat().flatMap((names) => String(names).split(" "));
      const clientId = String(payload.client_id ?? payload.azp ?? "");
      return { token, clientId, scopes, expiresAt: payload.exp, resource, extra: payload };
    } catch (error) {
      if (error instanceof errors.JOSEError && !OUTAGES.includes(error.code)) return undefined;
      throw error;
    }
  };
}
