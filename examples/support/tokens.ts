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
