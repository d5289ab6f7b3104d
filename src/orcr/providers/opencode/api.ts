// The part of OpenCode's plug-in interface that orcr uses.

export type OpenCodeRule = string | Record<string, string>;
export type Permissions = string | Record<string, OpenCodeRule>;

export interface OpenCodeConfig {
  plugin?: string[];
  mcp?: Record<string, unknown>;
  permission?: Permissions;
  agent?: Record<string, { permission?: Permissions; variant?: string }>;
}

export interface OpenCodeClient {
  /** The typed client has no way to give a refusal its reason. */
  _client: {
    post(request: { url: string; body: unknown }): Promise<unknown>;
    interceptors: { request: { use(see: (request: Request) => Request): void } };
  };
}

export interface Message {
  id: string;
  sessionID: string;
  role: string;
  modelID: string;
  parentID?: string;
  /** True for the summary that compaction writes. */
  summary?: unknown;
  finish?: string;
  time: { completed?: number };
  tokens: { input: number; output: number; reasoning: number; cache: { read: number; write: number } };
}

export interface PermissionAsked {
  id: string;
  sessionID: string;
  permission: string;
  metadata: Record<string, unknown>;
  tool?: { callID: string };
}

export interface QuestionAsked {
  id: string;
  questions: unknown[];
  tool?: { callID: string };
}

export interface Failure {
  name: string;
  data?: { message?: string; statusCode?: number };
}

export type Event =
  | { type: "session.created"; properties: { info: { id: string; parentID?: string } } }
  | { type: "session.status"; properties: { sessionID: string; status: { type: "busy" | "idle" | "retry" } } }
  | { type: "session.error"; properties: { sessionID?: string; error?: Failure } }
  | { type: "message.updated"; properties: { sessionID: string; info: Message } }
  | { type: "question.asked"; properties: QuestionAsked }
  | { type: "question.replied" | "question.rejected"; properties: { requestID: string } }
  | { type: "message.part.updated"; properties: { part: { type: string; messageID: string } } }
  | { type: "permission.asked"; properties: PermissionAsked }
  | { type: "permission.replied"; properties: { requestID: string; reply: string } };

/** What the model is about to be sent. */
export interface History {
  messages: { parts: { state?: { input?: Record<string, unknown> } }[] }[];
}
