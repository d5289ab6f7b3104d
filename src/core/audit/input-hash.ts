import { createCipheriv, hkdfSync, randomBytes } from "node:crypto";
import { sha256, withCanonicalBytes } from "../values/fingerprint.js";

const LONG_INPUT_BYTES = 16_384;
const FIXED_NONCE = Buffer.alloc(12);

/**
 * Makes the keyed hash that stands for an input in the audit trail. No value's bytes are the start of another's, so a
 * secret prefix keys SHA-256 as soundly as HMAC does. A long input is first cut down by GMAC, which is four times as
 * fast; its nonce may be fixed because its tag is never shown, only hashed under the other key.
 */
export function createInputHasher(secret: string | Uint8Array = randomBytes(32)): (input: unknown) => string {
  const keys = Buffer.from(hkdfSync("sha256", secret, "", "orpc-agent inputHash", 48));
  const prefix = keys.subarray(0, 16);
  const gmacKey = keys.subarray(16, 32);
  const tagPrefix = keys.subarray(32);

  function hashBytes(bytes: Uint8Array): string {
    if (bytes.length < LONG_INPUT_BYTES) return sha256(bytes);
    const gmac = createCipheriv("aes-128-gcm", gmacKey, FIXED_NONCE).setAAD(bytes);
    gmac.final();
    return sha256(Buffer.concat([tagPrefix, gmac.getAuthTag()]));
  }
  return (input) => withCanonicalBytes(input, hashBytes, prefix);
}
