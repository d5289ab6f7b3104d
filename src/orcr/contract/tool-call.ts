/** A tool call, in words that mean the same for every provider. */
export interface ToolCall {
  /** `network` is a connection that a command in the sandbox wants to make. */
  kind: "shell" | "read" | "edit" | "fetch" | "network" | "mcp" | "other";
  /** The provider's own name for the tool. MCP tools are `mcp__<server>__<tool>`. */
  tool: string;
  /** The provider's exact input. */
  input: unknown;
  /** For `shell`: the whole command line. */
  command?: string;
  /** For `shell`: the folder that it starts in. Default: the agent's. */
  cwd?: string;
  /** For `shell`: it is not in the language of `sh`, so no rule can be sure of it. */
  foreignSyntax?: boolean;
  /** For `shell`: the model wants it run outside the sandbox. */
  leavesSandbox?: boolean;
  /** For `shell`: its whole program is in the sandbox, so even if it is allowed it leaves only by asking to. */
  confined?: boolean;
  /** For `read` and `edit`: every file touched, as absolute paths. */
  paths?: string[];
  /** For `read`: it reads all under the first path, or only the files with these endings. */
  searches?: { endings?: string[] | undefined };
  /** For `fetch`, when it has one. */
  url?: string;
  /** For `network`: a name or an address, with `:port` if that is known. */
  host?: string;
  /** It concerns only the program's own affairs, such as its list of things to do. */
  harmless?: boolean;
  /** It is a question for the user, and no request for permission. */
  question?: boolean;
  /** It has passed the gate, and the program itself now wants a person's word. */
  programAsks?: boolean;
  /** The program made it without asking, so it can only be put on record. */
  alreadyRan?: boolean;
  /** Why no agent that is held to a mode may make it, in words for the model. */
  forbidden?: string;
}

export const COMMAND_PLACES = ["sandbox", "outside"] as const;
export type CommandPlace = (typeof COMMAND_PLACES)[number];

/** The reason of a denial that came with no comment. */
export const PLAIN_DENIAL = "The owner denied this.";

export type Decision = { allow: true } | { allow: false; reason: string };
