import type { Client } from "../../client/client.js";

export interface Option {
  help: string;
  /** What the option takes, as help shows it. Without one it is a flag. */
  value?: string;
  short?: string;
  multiple?: true;
}

export type Options = Record<string, Option>;

export type Values<O extends Options> = {
  [Name in keyof O]?: O[Name] extends { value: string }
    ? O[Name] extends { multiple: true }
      ? string[]
      : string
    : boolean;
};

export interface Invocation<O extends Options = Options> {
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

export interface Command<O extends Options = Options> {
  /** The words after `orcr`, such as `agent run`. */
  name: string;
  /** One line for the list of commands. */
  summary: string;
  /** Positional arguments as help shows them: `NAME` is required, `[NAME]` optional, and `NAME...` repeats. */
  args?: string[];
  /** The name of what follows `--`. Without it, `--` only ends the options. */
  rest?: string;
  options?: O;
  /** Each is an `orcr …` command line. */
  examples: string[];
  /** Undefined if the command has done its own printing. */
  run(invocation: Invocation<O>): Promise<CommandOutcome | undefined>;
}

/** Infers the types of a command's option values. */
export const command = <const O extends Options>(definition: Command<O>) => definition as unknown as Command;
