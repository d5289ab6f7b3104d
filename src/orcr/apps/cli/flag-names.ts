import type { ErrorBody } from "../../contract/errors.js";
import type { Command } from "./command.js";

/** The server starts each complaint with its field, as in `maxTokens: must be…` or `after.0: …`. */
const FIELD = /(?<=^|; )([a-z][A-Za-z_]*)(?:\.[\w.]+)?(?=: )/g;

/** What an argument may be called on the command line, for a field that has another name. */
const ARGUMENTS: Record<string, string[]> = { answer: ["TEXT"], pool: ["NAME"], target: ["TASK", "PATTERN"] };

/** The error with each field under the name that it has on the command line. */
export function withFlagNames(error: ErrorBody, { options = {}, args = [] }: Command): ErrorBody {
  if (error.code !== "invalid_request") return error;
  const typed = (whole: string, field: string) => {
    const flag = field.replace(/[A-Z]/g, "-$&").replaceAll("_", "-").toLowerCase();
    const one = flag.replace(/s$/, "");
    const option = [flag, one].find((name) => Object.hasOwn(options, name));
    if (option) return `--${option}`;
    const names = [one.toUpperCase(), ...(ARGUMENTS[one] ?? [])];
    return args.map((name) => name.replace(/[[\].]/g, "")).find((name) => names.includes(name)) ?? whole;
  };
  return { ...error, message: error.message.replace(FIELD, typed) };
}
