import { HELP_OPTION } from "../../../command-line/parse.js";
import type { CommandSyntax, Options, Values } from "../../../command-line/syntax.js";
import type { Client } from "../../client/client.js";
import { invalidRequest } from "../../contract/errors.js";

export interface CommandCall<O extends Options = Options> {
  options: Values<O>;
  args: string[];
  /** What follows `--`, for a command that declares `rest`. */
  rest: string[];
  json: boolean;
  client: Client;
}

export interface CommandOutcome {
  /** What `--json` prints. */
  result: unknown;
  /** What is printed otherwise, followed by a line end. */
  text?: string;
  exitCode?: number;
}

export interface Command<O extends Options = Options> extends CommandSyntax<O> {
  /** Undefined if the command has done its own printing. */
  run(invocation: CommandCall<O>): Promise<CommandOutcome | undefined>;
}

/** Infers the types of a command's option values. */
export const command = <const O extends Options>(definition: Command<O>) => definition as unknown as Command;

export function parseCount(text: string | undefined, option: string): number | undefined {
  if (text === undefined) return undefined;
  if (!/^\d{1,15}$/.test(text)) throw invalidRequest(`${option} takes a whole number, not ${JSON.stringify(text)}.`);
  return Number(text);
}

export const COMMON_OPTIONS: Options = { json: { help: "Print one JSON object" }, ...HELP_OPTION };
