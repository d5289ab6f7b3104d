import { readFileSync } from "node:fs";
import { join } from "node:path";
import { sizeOf } from "../../system/lines.js";
import type { Environment } from "../../system/markers.js";
import type { AcpProgram } from "./program.js";

/** As in `"baseUrl": "https://…"` or `OPENAI_BASE_URL=https://…`. */
const BASE_URL = /base_?url["']?\s*[:=]\s*["']?(https?:\/\/[^\s"']+)/gi;

function urlsIn(file: string): string[] {
  return sizeOf(file) > 0 ? [...readFileSync(file, "utf8").matchAll(BASE_URL)].map(([, url = ""]) => url) : [];
}

/** The hosts of a program's model: those that the user has pointed it at, or else its makers' own. */
export function modelHosts({ hosts, baseUrl, state }: AcpProgram, env: Environment): string[] {
  const { variables = [], files = [] } = baseUrl ?? {};
  const [folder = ""] = state(env);
  const urls = [...variables.map((name) => env[name] ?? ""), ...files.flatMap((file) => urlsIn(join(folder, file)))];
  const own = urls.filter((url) => URL.canParse(url)).map((url) => new URL(url).host);
  return own.length > 0 ? [...new Set(own)] : hosts;
}
