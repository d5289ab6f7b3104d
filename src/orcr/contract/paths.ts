// Agent paths and the patterns that match them. A resolved path has no leading slash; "" is the root scope.
import { invalidRequest } from "./errors.js";

export const SEGMENT = /^[a-z0-9_][a-z0-9_-]{0,63}$/;
const MAX_SEGMENTS = 8;
const MAX_LENGTH = 256;
const UUID_SHAPE = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";

export const RESERVED_NAMES: readonly string[] = ["idle", "unmanaged"];

const isWildcard = (segment: string) => segment === "*" || segment === "**";
export const hasWildcard = (pattern: string) => pattern.split("/").some(isWildcard);

/** The path less its last segment. */
export const scopeOf = (path: string) => path.slice(0, Math.max(0, path.lastIndexOf("/")));

export const randomName = () => Array.from({ length: 5 }, () => Math.floor(Math.random() * 36).toString(36)).join("");

export const expandRandom = (text: string) => text.replaceAll("{rand}", randomName);

/** Whether `text` could be a UUID, or eight or more of its first characters. */
export function isUuidPrefix(text: string): boolean {
  return text.length >= 8 && UUID_SHAPE.startsWith(text.replace(/[0-9a-f]/gi, "x")) && !text.includes("x");
}

/** Whether `text` can only be an id. A name may have the shape of one, but has no capitals. */
export const isOnlyUuid = (text: string) => isUuidPrefix(text) && /[A-F]/.test(text);

/** Whether a listing's pattern is more likely an id than a path. */
export const looksLikeUuid = (text: string) => text.includes("-") && isUuidPrefix(text);

export function checkName(name: string): string {
  if (SEGMENT.test(name)) return name;
  const tidy = name
    .toLowerCase()
    .replace(/[^a-z0-9_-]+/g, "_")
    .replace(/^-+/, "");
  const hint = /[a-z0-9]/.test(tidy) && tidy.length <= 64 ? ` Try "${tidy}".` : "";
  const rule = name.includes("*")
    ? "* and ** stand for whole segments of a pattern"
    : "use 1 to 64 of a-z, 0-9, _ and -, with no hyphen first";
  throw invalidRequest(`${JSON.stringify(name.slice(0, 80))} is not a valid name: ${rule}.${hint}`);
}

function resolve(text: string, scope: string, wildcards: boolean): string {
  const whole = text.startsWith("/") ? text.slice(1) : scope === "" ? text : `${scope}/${text}`;
  if (whole.length > MAX_LENGTH) throw invalidRequest(`A path has at most ${MAX_LENGTH} characters.`);
  const segments = whole.split("/");
  if (segments.length > MAX_SEGMENTS) throw invalidRequest(`"${whole}" has more than ${MAX_SEGMENTS} segments.`);
  for (const segment of segments) if (!(wildcards && isWildcard(segment))) checkName(segment);
  return whole;
}

/** The whole path that `text` means to a caller in `scope`. */
export const resolvePath = (text: string, scope: string) => resolve(text, scope, false);
export const resolvePattern = (text: string, scope: string) => resolve(text, scope, true);

/** A test for a resolved pattern, in which `*` is one whole segment and `**` one or more. */
export function matcher(pattern: string): (path: string) => boolean {
  const source = pattern.split("/").map((part) => (part === "**" ? "[^/]+(?:/[^/]+)*" : part.replace("*", "[^/]+")));
  const expression = new RegExp(`^${source.join("/")}$`);
  return (path) => expression.test(path);
}

/** A test for the paths that a caller in `scope` means by `pattern`. With no pattern, every path passes. */
export const pathTest = (pattern: string | undefined, scope: string): ((path: string) => boolean) =>
  pattern === undefined ? () => true : matcher(resolvePattern(pattern, scope));
