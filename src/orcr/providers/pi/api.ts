// The part of pi's extension interface that orcr uses.

export interface Context {
  cwd: string;
  signal?: AbortSignal;
  model?: unknown;
  sessionManager: { getSessionId(): string };
  ui: { confirm(title: string, message: string, options: { signal: AbortSignal }): Promise<boolean> };
}

export interface Message {
  role: string;
  model: string;
  content: { text?: string }[];
  stopReason: "stop" | "length" | "toolUse" | "error" | "aborted";
  errorMessage?: string;
  usage: { input: number; output: number; cacheRead: number; cacheWrite: number };
}

interface Events {
  session_start: unknown;
  session_shutdown: unknown;
  session_before_compact: unknown;
  input: { text: string };
  agent_start: unknown;
  message_end: { message: Message };
  agent_end: { messages: Message[] };
  tool_call: { toolName: string; toolCallId: string; input: Record<string, unknown> };
}

export interface Pi {
  on<Name extends keyof Events>(name: Name, handle: (event: Events[Name], context: Context) => unknown): void;
  registerTool(tool: {
    name: string;
    label: string;
    description: string;
    parameters: unknown;
    execute(id: string, input: Record<string, unknown>, signal?: AbortSignal): Promise<unknown>;
  }): void;
}
