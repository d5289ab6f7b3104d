// The server as an OAuth protected resource: where to sign in, whose token this is, and what it lacks.
import {
  type AuthInfo,
  bearerAuthChallengeResponse,
  getOAuthProtectedResourceMetadataUrl,
  OAuthError,
  OAuthErrorCode,
  type OAuthMetadata,
  oauthMetadataResponse,
  verifyBearerToken,
} from "@modelcontextprotocol/server";
import { jwtVerifier } from "./access-tokens.js";
import { REFUSALS } from "./identity.js";
import type { MCPAuthOptions } from "./options.js";

export const insufficientScope = (requiredScopes: string[], resourceMetadataUrl: string | undefined): Response =>
  bearerAuthChallengeResponse(new OAuthError(OAuthErrorCode.InsufficientScope, "The token lacks a scope."), {
    requiredScopes,
    resourceMetadataUrl,
  });

const invalidToken = () => new OAuthError(OAuthErrorCode.InvalidToken, REFUSALS.UNAUTHENTICATED);

export class ProtectedResource {
  readonly metadataUrl: string;
  private readonly url: URL;
  private readonly verifyToken: NonNullable<MCPAuthOptions["verifyAccessToken"]>;

  constructor(
    private readonly options: MCPAuthOptions,
    private readonly allScopes: string[],
  ) {
    this.url = new URL(options.resource);
    this.metadataUrl = getOAuthProtectedResourceMetadataUrl(this.url);
    this.verifyToken = options.verifyAccessToken?.bind(options) ?? jwtVerifier(options.issuer, this.url);
  }

  /** The metadata of RFC 9728, if that is what the request is for. */
  metadata(request: Request): Response | undefined {
    // The SDK would also serve the issuer's own metadata, of which only its name is known here.
    if (!new URL(request.url).pathname.startsWith("/.well-known/oauth-protected-resource")) return undefined;
    return oauthMetadataResponse(request, {
      oauthMetadata: { issuer: this.options.issuer } as OAuthMetadata,
      resourceServerUrl: this.url,
      scopesSupported: this.allScopes.length > 0 ? this.allScopes : undefined,
      // The options' own rule has checked it, and also allows [::1].
      dangerouslyAllowInsecureIssuerUrl: true,
    });
  }

  /** Throws unless the token is good, has not expired, and was issued for this server. */
  readonly verify = (authorization: string | undefined): Promise<AuthInfo> =>
    verifyBearerToken(authorization, {
      expectedResource: this.url,
      verifier: {
        verifyAccessToken: async (token) => (await this.verifyToken(token)) ?? Promise.reject(invalidToken()),
      },
    });

  /** The 401 that tells a client where to sign in, and what to ask for. */
  challenge(): Response {
    const requiredScopes = [...(this.options.scopes ?? [])];
    return bearerAuthChallengeResponse(invalidToken(), { requiredScopes, resourceMetadataUrl: this.metadataUrl });
  }
}
