// A token is `<home tag>.<id of its agent or run>.<secret>`. Only its hash is stored.
import { hash, randomBytes } from "node:crypto";
import { statSync } from "node:fs";
import type { Home } from "./home.js";

const TOKEN = /^([0-9a-f]{12})\.([^.]+)\.[\w-]+$/;

/** The same however the home's path is spelt. */
const homeTag = (home: Home) => hash("sha256", String(statSync(home.root).ino)).slice(0, 12);

export const hashToken = (token: string) => hash("sha256", token);

export function mintToken(home: Home, id: string) {
  const token = `${homeTag(home)}.${id}.${randomBytes(24).toString("base64url")}`;
  return { token, tokenHash: hashToken(token) };
}

/** The id that a token claims, which only its hash can prove. */
export const claimedId = (token: string) => TOKEN.exec(token)?.[2] ?? "";

/** An agent that works with another home, as a test suite does, is nobody special there. */
export function isForAnotherHome(home: Home, token: string): boolean {
  const tag = TOKEN.exec(token)?.[1];
  return tag !== undefined && tag !== homeTag(home);
}
