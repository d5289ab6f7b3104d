import { jsonSchema, type Schema, type Tool } from "ai";
import type { AgentRuntime, RouterContext } from "../../core/index.js";
import { bindTools } from "../tools/bound.js";
import type { ToolsOptions } from "../tools/options.js";
import type { ToolProgress, ToolResult } from "../tools/results.js";
import type { ToolInput } from "../tools/schema.js";
import { eitherSignal } from "../tools/toolbox.js";
import { toModelOutput } from "./model-output.js";

export type { JsonValue, SchemaProfile, ToolApprovalOptions, ToolsOptions } from "../tools/index.js";
export type { ToolProgress, ToolResult };

/** `ToolProgress` appears only in the preliminary results of a stream. */
export type AISDKTools = Record<string, Tool<unknown, ToolResult | ToolProgress>>;

const schemas = new WeakMap<ToolInput, Schema>();

/** With no `validate`, the SDK passes the model's arguments on untouched, so only the runtime judges them. */
function schemaOf(input: ToolInput): Schema {
  let schema = schemas.get(input);
  if (!schema) {
    schema = jsonSchema(input.schema as Parameters<typeof jsonSchema>[0]);
    schemas.set(input, schema);
  }
  return schema;
}

/** The capabilities that one caller may know of, as tools for `generateText` and `streamText`. Build them for each request. */
export async function toAISDKTools<TRouter>(
  runtime: AgentRuntime<TRouter>,
  options: ToolsOptions<RouterContext<TRouter>>,
): Promise<AISDKTools> {
  const { toolbox, caller, signal, entries } = await bindTools(runtime, options);
  const strict = options.schemaProfile === "openai-strict" ? true : undefined;
  // With no prototype, a model that calls "constructor" finds no tool.
  const tools: AISDKTools = Object.create(null);
  for (const entry of entries) {
    tools[entry.name] = {
      description: entry.description,
      inputSchema: schemaOf(entry.input),
      strict,
      toModelOutput: toModelOutput as never,
      execute: (args, call) => {
        const either = eitherSignal(signal, call?.abortSignal);
        return entry.capability?.meta.stream
          ? toolbox.stream(entry, args, caller, either)
          : toolbox.call(entry, args, caller, either);
      },
    };
  }
  return tools;
}
