import { createHmac, createSecretKey, type KeyObject, randomBytes } from "node:crypto";
import { withCanonicalBytes } from "../values/fingerprint.js";

/** Makes the function that stands for an input in the audit trail: HMAC-SHA-256 of its canonical bytes. */
export function createInputHasher(secret?: string | Uint8Array): (input: unknown) => string {
  let key: KeyObject | undefined = secret === undefined ? undefined : createSecretKey(Buffer.from(secret));
  function sign(bytes: Uint8Array): string {
    // Made on first use, since Cloudflare Workers forbid random bytes at module scope.
    key ??= createSecretKey(randomBytes(32));
    return createHmac("sha256", key).update(bytes).digest("hex");
  }
  return (input) => withCanonicalBytes(input, sign);
}
