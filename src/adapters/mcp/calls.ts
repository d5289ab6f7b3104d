import {
  type CallToolResult,
  type InputRequiredResult,
  isInputRequiredResult,
  ProtocolError,
  ProtocolErrorCode,
} from "@modelcontextprotocol/server";
import type { ToolEntry } from "../tools/catalog.js";
import { type ToolResult, toolError } from "../tools/results.js";
import type { McpCall } from "./channel.js";
import { toCallResult } from "./content.js";
import { beyondScopes, isKnownTo, scopesOf } from "./scopes.js";
import { carryOn, carryOnFromAnswer } from "./waiting.js";

const MAX_ECHOED_NAME = 128;

const unknownTool = (name: string) =>
  new ProtocolError(ProtocolErrorCode.InvalidParams, `Unknown tool: ${name.slice(0, MAX_ECHOED_NAME).toWellFormed()}`);

/** Has the runtime refuse the call, so that audit gets the attempt and its true reason. */
async function recordMiss({ toolbox, origin, name }: McpCall): Promise<void> {
  const { runtime } = toolbox;
  const meant = toolbox.unexposed(name);
  // A capability's id is not its tool's name, and must not run it.
  const id = meant?.id ?? (runtime.registry.get(name) ? `tool:${name}` : name.slice(0, MAX_ECHOED_NAME));
  await runtime.invoke(id, undefined, toolbox.callOptions(origin));
}

async function run({ toolbox, channel, origin, request, args }: McpCall, entry: ToolEntry): Promise<ToolResult> {
  const progressToken = request._meta?.progressToken;
  if (progressToken === undefined || !channel.canStream || !entry.capability?.meta.stream)
    return toolbox.call(entry, args, origin);
  for await (const event of toolbox.stream(entry, args, origin)) {
    if (event.status !== "streaming") return event;
    const message = typeof event.chunk === "string" ? event.chunk : JSON.stringify(event.chunk);
    await request.notify({
      method: "notifications/progress",
      params: { progressToken, progress: event.index + 1, message },
    });
  }
  throw new Error("A stream ended with no result.");
}

export async function callTool(call: McpCall): Promise<CallToolResult | InputRequiredResult> {
  const { toolbox, origin, name, args } = call;
  const entry = toolbox.find(name);
  const barred = entry && (await beyondScopes(toolbox, origin, entry, args));
  if (!entry || (barred && entry.capability && !(await isKnownTo(toolbox, origin, barred)))) {
    await recordMiss(call);
    throw unknownTool(name);
  }
  if (barred) {
    await toolbox.runtime.recordMissingScope(barred.id, toolbox.callOptions(origin));
    return toCallResult(entry, toolError("FORBIDDEN", `This needs the scopes: ${scopesOf(barred).join(" ")}.`));
  }
  const result = (await carryOnFromAnswer(call, entry)) ?? (await carryOn(call, entry, await run(call, entry)));
  if (isInputRequiredResult(result)) return result;
  if (result.status === "error" && result.error.code === "CAPABILITY_NOT_FOUND" && entry.capability)
    throw unknownTool(name);
  return toCallResult(entry, result);
}
