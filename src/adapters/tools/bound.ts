import type { AgentRuntime } from "../../core/index.js";
import { readActor, untyped } from "../../core/internal.js";
import { assertAdapterArguments, type ToolCaller, type ToolsOptions, toolsOptionsRule } from "./options.js";
import { Toolbox } from "./toolbox.js";

/** The tools that one caller may know of, for a loop in this process. */
export async function bindTools<TRouter>(
  runtime: AgentRuntime<TRouter>,
  options: ToolsOptions,
  rule = toolsOptionsRule,
) {
  assertAdapterArguments("tool options", runtime, options, rule);
  const { actor, context, correlationId, signal } = options;
  // The actor is copied, so that a tool set stays with the caller it was built for.
  const caller: ToolCaller = { actor: readActor(actor) ?? actor, context, correlationId };
  const toolbox = new Toolbox(untyped(runtime), "aiSdk", options);
  return { toolbox, caller, signal, entries: await toolbox.list(caller, signal) };
}
