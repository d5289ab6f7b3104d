import type { ElicitRequestParams, ElicitResult, RequestId, Server, ServerContext } from "@modelcontextprotocol/server";
import type { CallOrigin, Toolbox } from "../tools/toolbox.js";
import type { Identity } from "./identity.js";
import type { MCPCaller } from "./options.js";

/** `modern` is revision 2026-07-28 and later. */
export type Era = "legacy" | "modern";

export type ShowForm = (
  server: Server,
  form: ElicitRequestParams,
  options: { signal: AbortSignal; timeout: number; relatedRequestId: RequestId },
) => Promise<ElicitResult>;

/** One connection, or one HTTP request. */
export interface McpChannel {
  era: Era;
  identify(context: ServerContext): Promise<Identity> | Identity;
  /** Whether the client can be sent anything before a call's result. */
  canStream: boolean;
  /** Set where the client takes forms, but told another server so. */
  showForm?: ShowForm | undefined;
}

/** One `tools/call`. */
export interface McpCall {
  toolbox: Toolbox;
  server: Server;
  channel: McpChannel;
  origin: CallOrigin & MCPCaller;
  request: ServerContext["mcpReq"];
  name: string;
  args: unknown;
}
