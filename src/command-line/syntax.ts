// How a command is written. Both `orcr` and `orpc-agent` describe theirs in this way.
export interface Option {
  help: string;
  /** What the option takes, as help shows it. Without one it is a flag. */
  value?: string;
  short?: string;
  multiple?: true;
  /** The only values that it takes. */
  choices?: readonly string[];
}

export type Options = Record<string, Option>;

export type Values<O extends Options> = {
  [Name in keyof O]?: O[Name] extends { value: string }
    ? O[Name] extends { multiple: true }
      ? string[]
      : O[Name] extends { choices: readonly (infer Choice)[] }
        ? Choice
        : string
    : boolean;
};

export interface CommandSyntax<O extends Options = Options> {
  /** The words after the program's name, such as `agent run`. */
  name: string;
  /** One line for the list of commands. */
  summary: string;
  /** Positional arguments as help shows them: `NAME` is required, `[NAME]` optional, and `NAME...` repeats. */
  args?: string[];
  /** The name of what follows `--`. Without it, `--` only ends the options. */
  rest?: string;
  options?: O;
  /** Each is a whole command line. */
  examples: string[];
}
