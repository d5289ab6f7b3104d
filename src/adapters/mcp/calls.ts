import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  ProtocolError,
  ProtocolErrorCode,
  type Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { ToolEntry } from "../tools/catalog.js";
import { type ToolResult, toolError } from "../tools/results.js";
import type { Toolbox } from "../tools/toolbox.js";
import { toCallResult } from "./content.js";
import type { MCPCaller } from "./options.js";
import { beyondScopes, isKnownTo, scopesOf } from "./scopes.js";

/** Clients give a call a minute by default, and the model must still get the approval's id. */
const ELICITATION_TIMEOUT_MS = 45_000;
const MAX_ECHOED_NAME = 128;
const LINK = "approval";

/** One `tools/call`. */
export interface ToolCall {
  toolbox: Toolbox;
  server: Server;
  /** Whether the connection speaks revision 2026-07-28 or later. */
  isModern: boolean;
  canStream: boolean;
  caller: MCPCaller;
  request: ServerContext["mcpReq"];
  name: string;
  args: unknown;
}

const unknownTool = (name: string) =>
  new ProtocolError(ProtocolErrorCode.InvalidParams, `Unknown tool: ${name.slice(0, MAX_ECHOED_NAME).toWellFormed()}`);

/** Has the runtime refuse the call, so that audit gets the attempt and its true reason. */
async function recordMiss({ toolbox, caller, name }: ToolCall): Promise<void> {
  const { runtime } = toolbox;
  const meant = toolbox.unexposed(name);
  // A capability's id is not its tool's name, and must not run it.
  const id = meant?.id ?? (runtime.registry.get(name) ? `tool:${name}` : name.slice(0, MAX_ECHOED_NAME));
  await runtime.invoke(id, undefined, toolbox.callOptions(caller));
}

async function run({ toolbox, canStream, caller, request, args }: ToolCall, entry: ToolEntry): Promise<ToolResult> {
  const progressToken = request._meta?.progressToken;
  if (progressToken === undefined || !canStream || !entry.capability?.meta.stream)
    return toolbox.call(entry, args, caller, request.signal);
  for await (const event of toolbox.stream(entry, args, caller, request.signal)) {
    if (event.status !== "streaming") return event;
    const message = typeof event.chunk === "string" ? event.chunk : JSON.stringify(event.chunk);
    await request.notify({
      method: "notifications/progress",
      params: { progressToken, progress: event.index + 1, message },
    });
  }
  throw new Error("A stream ended with no result.");
}

/** After the link has been offered: runs the request if it has been approved meanwhile, or says where it stands. */
async function followUp(call: ToolCall, entry: ToolEntry, approvalId: string): Promise<ToolResult> {
  const { toolbox, caller, request } = call;
  // The id came back from the client, so it counts only if it is this caller's request for this tool.
  const approval = await toolbox.ownRequest(approvalId, caller);
  if (!approval || approval.capabilityId !== entry.capability?.id) return run(call, entry);
  if (approval.status !== "pending")
    return toolbox.present.result(entry, await toolbox.resume(approvalId, caller, request.signal));
  return toolbox.present.waiting(approval);
}

function takesLinks({ server, isModern, request }: ToolCall): boolean {
  const stated = isModern ? Object(request.envelope)[CLIENT_CAPABILITIES_META_KEY] : server.getClientCapabilities();
  return (stated as ClientCapabilities | undefined)?.elicitation?.url !== undefined;
}

/** The client's answer says only whether its user opened the link. It decides nothing. */
async function offerLink(call: ToolCall, entry: ToolEntry, pending: ToolResult & { approvalId: string }, url: string) {
  const { server, isModern, request } = call;
  const { approvalId } = pending;
  const link = { url, message: `${entry.name} needs approval. An approver can decide it at this link.` };
  if (isModern)
    return inputRequired({ inputRequests: { [LINK]: inputRequired.elicitUrl(link) }, requestState: approvalId });
  const options = { signal: request.signal, timeout: ELICITATION_TIMEOUT_MS, relatedRequestId: request.id };
  const offering = server.elicitInput({ ...link, mode: "url", elicitationId: approvalId }, options);
  const wasAnswered = await offering.then(
    () => true,
    () => false,
  );
  return toCallResult(entry, wasAnswered ? await followUp(call, entry, approvalId) : pending);
}

export async function callTool(call: ToolCall): Promise<CallToolResult | InputRequiredResult> {
  const { toolbox, caller, request, name, args } = call;
  const entry = toolbox.find(name);
  if (!entry) {
    await recordMiss(call);
    throw unknownTool(name);
  }
  const barred = await beyondScopes(toolbox, caller, entry, args);
  if (barred && entry.capability && !(await isKnownTo(toolbox, caller, barred))) {
    await recordMiss(call);
    throw unknownTool(name);
  }
  if (barred)
    return toCallResult(entry, toolError("FORBIDDEN", `This needs the scopes: ${scopesOf(barred).join(" ")}.`));
  const offered = inputResponse(request.inputResponses, LINK).kind === "missing" ? undefined : request.requestState();
  const result = await (typeof offered === "string" ? followUp(call, entry, offered) : run(call, entry));
  if (result.status === "error" && result.error.code === "CAPABILITY_NOT_FOUND" && entry.capability)
    throw unknownTool(name);
  const url = result.status === "approval-required" && offered === undefined ? result.url : undefined;
  if (result.status !== "approval-required" || !url || !URL.canParse(url) || !takesLinks(call))
    return toCallResult(entry, result);
  return offerLink(call, entry, result, url);
}
