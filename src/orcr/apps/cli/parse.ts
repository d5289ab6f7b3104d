import { HELP_OPTION } from "../../../command-line/parse.js";
import type { Options } from "../../../command-line/syntax.js";
import { invalidRequest } from "../../contract/errors.js";

export function parseCount(text: string | undefined, option: string): number | undefined {
  if (text === undefined) return undefined;
  if (!/^\d{1,15}$/.test(text)) throw invalidRequest(`${option} takes a whole number, not ${JSON.stringify(text)}.`);
  return Number(text);
}

export const COMMON_OPTIONS: Options = { json: { help: "Print one JSON object" }, ...HELP_OPTION };
