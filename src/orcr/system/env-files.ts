// A caller's environment holds secrets. It waits for its launch in a private file, and nowhere else.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Env } from "../contract/protocol.js";
import type { Home } from "./home.js";
import type { Environment } from "./markers.js";
import { withoutMarkers } from "./markers.js";

export const envFile = (home: Home, uuid: string) => join(home.run, `${uuid}.env`);

export function saveEnv(file: string, env: Env): void {
  writeFileSync(file, JSON.stringify(withoutMarkers(env)), { mode: 0o600 });
}

export function readEnv(file: string): Environment {
  try {
    return JSON.parse(readFileSync(file, "utf8"));
  } catch {
    // A parser's message would quote the secrets.
    throw new Error(`The caller's environment, kept in ${file}, is missing or damaged.`);
  }
}

export const forgetEnv = (file: string) => rmSync(file, { force: true });
