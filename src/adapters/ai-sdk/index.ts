import { jsonSchema, type Schema, type Tool } from "ai";
import type { AgentRuntime, CapabilityId, RouterContext, UnknownRouter } from "../../core/index.js";
import { bindTools } from "../tools/bound.js";
import type { ToolEntry } from "../tools/catalog.js";
import { type ToolsOptions, toolsRuleWith } from "../tools/options.js";
import type { ToolProgress, ToolResult } from "../tools/results.js";
import type { ToolInput } from "../tools/schema.js";
import type { ToolArguments, ToolName, ToolOutput } from "../tools/typed.js";
import type { ChatHistory } from "./answers.js";
import { ChatCalls } from "./chat-calls.js";
import { LISTENER, listenToRuns } from "./listener.js";
import { toModelOutput } from "./model-output.js";
import { toolSetOf } from "./tool-set.js";

export type {
  JsonValue,
  SchemaProfile,
  ToolApprovalOptions,
  ToolErrorCode,
  ToolFile,
  ToolsOptions,
} from "../tools/index.js";
export { outcomeMessage } from "./outcome-message.js";
export type { ToolProgress, ToolResult };

export interface AISDKToolsOptions<TContext = object> extends ToolsOptions<TContext> {
  /** The chat so far, as UI or model messages, in which to find a user's "no". @default those of the SDK's run */
  messages?: ChatHistory | undefined;
}

const optionsRule = toolsRuleWith({
  messages: (value, at) => (Array.isArray(value) ? [] : [`${at} must be an array`]),
});

/**
 * A router's tools by their default names, for `InferUITools`. Types do not know of exposure or policies, so a tool
 * that is named here may be absent. With no router, it stands for any set of tools.
 */
export type AISDKTools<TRouter = never, THasProfile extends boolean = false> = [TRouter] extends [never]
  ? Record<string, Tool>
  : string extends keyof TRouter
    ? Record<string, Tool<unknown, ToolResult | ToolProgress>>
    : {
        [Id in CapabilityId<TRouter> | "approvals.resume" as ToolName<Id>]: Id extends CapabilityId<TRouter>
          ? Tool<THasProfile extends true ? unknown : ToolArguments<TRouter, Id>, ToolOutput<TRouter, Id>>
          : Tool<{ approvalId: string }, ToolResult>;
      };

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
export function toAISDKTools<TRouter>(
  runtime: AgentRuntime<TRouter>,
  options: AISDKToolsOptions<RouterContext<TRouter>> & { toolNaming?: undefined; schemaProfile?: undefined },
): Promise<AISDKTools<TRouter>>;
/** A profile changes the form of the arguments, so they are `unknown`. */
export function toAISDKTools<TRouter>(
  runtime: AgentRuntime<TRouter>,
  options: AISDKToolsOptions<RouterContext<TRouter>> & { toolNaming?: undefined },
): Promise<AISDKTools<TRouter, true>>;
/** With a naming of your own, any name is taken. */
export function toAISDKTools<TRouter>(
  runtime: AgentRuntime<TRouter>,
  options: AISDKToolsOptions<RouterContext<TRouter>>,
): Promise<AISDKTools<UnknownRouter>>;
export async function toAISDKTools(runtime: AgentRuntime, options: AISDKToolsOptions): Promise<object> {
  const { toolbox, caller, signal, entries } = await bindTools(runtime, options, optionsRule);
  const calls = new ChatCalls(toolbox, caller, signal);
  const listener = options.messages ? undefined : calls;
  if (options.messages) await calls.recordDeclines(options.messages);
  // The SDK then walks the tools of every run in the process, so it waits for a tool that a user could refuse.
  else if (entries.some((entry) => toolbox.mayAskRequester(entry))) listenToRuns();
  const strict = options.schemaProfile === "openai-strict" ? true : undefined;
  const toTool = (entry: ToolEntry): Tool & { [LISTENER]: unknown } => ({
    description: entry.description,
    inputSchema: schemaOf(entry.input),
    strict,
    toModelOutput: toModelOutput as never,
    needsApproval: toolbox.mayAskRequester(entry) ? (args, call) => calls.needsApproval(entry, args, call) : undefined,
    execute: (args, call) => calls.execute(entry, args, call),
    [LISTENER]: listener,
  });
  return toolSetOf(toolbox.catalog, entries, toTool);
}
