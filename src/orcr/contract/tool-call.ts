/** A tool call, in words that mean the same for every provider. */
export interface ToolCall {
  kind: "shell" | "read" | "edit" | "fetch" | "mcp" | "other";
  /** The provider's own name for the tool. MCP tools are `mcp__<server>__<tool>`. */
  tool: string;
  /** The provider's exact input. */
  input: unknown;
  /** For `shell`: the whole command line. */
  command?: string;
  /** For `read` and `edit`: every file touched, as absolute paths. */
  paths?: string[];
  /** For `fetch`, when it has one. */
  url?: string;
}

export type Decision = { allow: true } | { allow: false; reason: string };
