import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { expandHome } from "../../system/home.js";

const ODD_SPACES = /[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g;

/** Where a file is missing, pi tries the ways in which macOS or a model may have spelled its name. */
function otherSpellings(path: string): string[] {
  return [path, path.replace(ODD_SPACES, " ")].flatMap((spaced) => [
    spaced.replace(/ (?=[AP]M\.)/gi, "\u202f"),
    ...[spaced, spaced.normalize("NFD")].flatMap((form) => [form, form.replaceAll("'", "’")]),
  ]);
}

/** Every file that pi may take a tool's `path` to mean. Throws for a malformed `file://` address. */
export function piPaths(given: string, cwd: string): string[] {
  const absolute = (path: string) =>
    path.startsWith("file://") ? fileURLToPath(path) : resolve(cwd, expandHome(path, process.env));
  // Before version 1, pi dropped a leading `@`.
  const meant = [given, given.replace(/^@/, "")].map(absolute);
  return [...new Set([...meant, ...meant.flatMap(otherSpellings).filter((path) => existsSync(path))])];
}
