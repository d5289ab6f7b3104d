// A real OAuth server on loopback, and a user who signs in to it.
import { generateKeyPairSync } from "node:crypto";
import Provider from "oidc-provider";
import { listen } from "./mcp.js";

const SCOPES = ["shop", "orders:read", "orders:write", "admin"];
const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
export const REDIRECT = "http://127.0.0.1/callback";

/** `state.isDown` makes it answer 500. */
export async function startAuthorizationServer(accessTokenFormat = "jwt") {
  const state = { isDown: false };
  const { origin: issuer } = await listen((request, response) =>
    state.isDown ? response.writeHead(500).end() : handle(request, response),
  );
  const provider = new Provider(issuer, {
    jwks: { keys: [key] },
    cookies: { keys: ["a test key"] },
    scopes: ["openid", "offline_access", ...SCOPES],
    ttl: { AccessToken: 600, Grant: 600, Interaction: 600, Session: 600 },
    findAccount: (_context, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    extraTokenClaims: () => ({ tenant: "north" }),
    clients: [{ client_id: "app", redirect_uris: [REDIRECT], token_endpoint_auth_method: "none" }],
    // A client registers with the scopes of the first 401, and would be held to them.
    extraClientMetadata: { properties: ["scope"], validator: (_context, _key, _value, client) => delete client.scope },
    features: {
      devInteractions: { enabled: false },
      registration: { enabled: true },
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo: (_context, audience) => ({ audience, scope: SCOPES.join(" "), accessTokenFormat }),
      },
    },
  });
  const answer = provider.callback();

  /** Stands for the sign-in page, on which the user agrees to all that is asked. */
  async function consent(request, response) {
    const { params } = await provider.interactionDetails(request, response);
    const grant = new provider.Grant({ accountId: "user_1", clientId: params.client_id });
    grant.addOIDCScope(params.scope);
    grant.addResourceScope(params.resource, params.scope);
    const result = { login: { accountId: "user_1" }, consent: { grantId: await grant.save() } };
    await provider.interactionFinished(request, response, result);
  }
  const handle = (request, response) => (request.url.startsWith("/interaction/") ? consent : answer)(request, response);
  return { issuer, provider, state };
}

/** Follows the redirects as a browser would, and gives the parameters that it comes back with. */
export async function signIn(authorizationUrl) {
  const cookies = new Map();
  let url = new URL(authorizationUrl);
  while (!url.href.startsWith(REDIRECT)) {
    const response = await fetch(url, { redirect: "manual", headers: { cookie: [...cookies.values()].join("; ") } });
    for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
    if (!response.headers.has("location")) throw new Error(await response.text());
    url = new URL(response.headers.get("location"), url);
  }
  return url.searchParams;
}

/** What an MCP client keeps between the steps of a sign-in. `asked` has the authorization URL of each. */
export function clientStorage() {
  const saved = {};
  const keeping = (name) => ({
    [name]: () => saved[name],
    [`save${name[0].toUpperCase()}${name.slice(1)}`]: (value) => void Object.assign(saved, { [name]: value }),
  });
  const asked = [];
  return {
    asked,
    redirectUrl: REDIRECT,
    clientMetadata: { redirect_uris: [REDIRECT], token_endpoint_auth_method: "none", application_type: "native" },
    redirectToAuthorization: (url) => void asked.push(url),
    ...Object.assign({}, ...["clientInformation", "tokens", "codeVerifier", "discoveryState"].map(keeping)),
  };
}
