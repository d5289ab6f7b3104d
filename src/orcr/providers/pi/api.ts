// The part of pi's extension interface that orcr uses.

type Keys = Record<string, string | string[] | undefined>;

export interface Keybindings {
  getUserBindings(): Keys;
  setUserBindings(keys: Keys): void;
}

interface Component {
  render(): string[];
  invalidate(): void;
}

export interface PiUsage {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

export interface Context {
  cwd: string;
  signal?: AbortSignal;
  abort(): void;
  model?: { id: string };
  sessionManager: { getSessionId(): string };
  ui: {
    confirm(title: string, message: string, options: { signal: AbortSignal }): Promise<boolean>;
    custom<T>(
      make: (tui: unknown, theme: unknown, keys: Keybindings, done: (result: T) => void) => Component,
    ): Promise<T>;
    onTerminalInput(listen: (data: string) => undefined): void;
  };
}

interface PiMessage {
  role: string;
  model: string;
  content: { type: string; text?: string }[];
  stopReason: "stop" | "length" | "toolUse" | "error" | "aborted";
  errorMessage?: string;
  usage: PiUsage;
}

interface Events {
  session_start: unknown;
  session_shutdown: unknown;
  session_compact: { compactionEntry: { usage?: PiUsage } };
  project_trust: unknown;
  input: { text: string };
  agent_start: unknown;
  message_end: { message: PiMessage };
  agent_settled: { aborted: boolean };
  tool_result: { input: Record<string, unknown>; content: { type: string; text?: string }[] };
  tool_execution_end: { isError: boolean; result: { terminate?: boolean; content: { text?: string }[] } };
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
