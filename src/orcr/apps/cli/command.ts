import type { CommandSyntax, Options, Values } from "../../../command-line/syntax.js";
import type { Client } from "../../client/client.js";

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
