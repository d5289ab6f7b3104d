import type { AgentRuntime, RouterContext } from "../../core/index.js";
import { bindTools } from "./bound.js";
import type { ToolsOptions } from "./options.js";
import type { ToolResult } from "./results.js";
import type { ToolInputSchema } from "./schema.js";
import { eitherSignal } from "./toolbox.js";

export type { SchemaProfile } from "./forms/profiles.js";
export type { JsonValue, ToolFile } from "./json.js";
export type { ToolApprovalOptions, ToolsOptions } from "./options.js";
export type { ToolErrorCode, ToolResult } from "./results.js";
export type { ToolInputSchema } from "./schema.js";

export interface AgentTool {
  name: string;
  description: string;
  inputSchema: ToolInputSchema;
  /** Makes a governed call with the model's parsed arguments. It never rejects: every failure is a result. */
  execute(
    args: unknown,
    options?: { signal?: AbortSignal | undefined; toolCallId?: string | undefined },
  ): Promise<ToolResult>;
}

/** The capabilities that one caller may know of, as plain tools for any loop. Build them for each request. */
export async function toTools<TRouter>(
  runtime: AgentRuntime<TRouter>,
  options: ToolsOptions<RouterContext<TRouter>>,
): Promise<AgentTool[]> {
  const { toolbox, caller, signal, entries } = await bindTools(runtime, options);
  return entries.map((entry) => ({
    name: entry.name,
    description: entry.description,
    // Frameworks write into the schemas that they are given.
    inputSchema: copyJson(entry.input.schema),
    execute: (args, call) =>
      toolbox.call(entry, args, {
        ...caller,
        toolCallId: call?.toolCallId,
        signal: eitherSignal(signal, call?.signal),
      }),
  }));
}

const copyJson = <T>(value: T): T => JSON.parse(JSON.stringify(value));
