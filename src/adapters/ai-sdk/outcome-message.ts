import type { UIMessage } from "ai";
import type { AgentRuntime, ApprovalRecord } from "../../core/index.js";
import { resultOfOutcome, untyped } from "../../core/internal.js";
import { RESUME_TOOL } from "../tools/catalog.js";
import type { ToolSetOptions } from "../tools/options.js";
import { type ToolResult, toolError } from "../tools/results.js";
import { Toolbox } from "../tools/toolbox.js";

async function newsOf({ runtime, catalog, present }: Toolbox, record: ApprovalRecord): Promise<ToolResult | undefined> {
  const { status, outcome, decisions } = record;
  // Until the user has said yes, the chat shows the SDK's own approval part, and nothing waits for news.
  if (record.needsConfirmation && !decisions.some(({ by, status }) => by === "requester" && status === "approved"))
    return undefined;
  if (outcome) {
    const isHeard = !outcome.automatic && runtime.inspect().approvals.runs;
    return isHeard ? undefined : await present.result(catalog.resume, resultOfOutcome(outcome));
  }
  if (status === "expired") return toolError("APPROVAL_EXPIRED", "The request has expired, and the call has not run.");
  if (status === "cancelled")
    return toolError("APPROVAL_CANCELLED", "The request was cancelled, and the call has not run.");
  if (status !== "rejected") return undefined;
  const comment = decisions.at(-1)?.comment;
  const message = "The request was rejected, and the call has not run.";
  return await present.error({
    code: "APPROVAL_REJECTED",
    message,
    retryable: false,
    details: comment ? { comment } : undefined,
  });
}

/**
 * The message that tells a chat's model how a request ended: add it to the history, and have the model reply. It is
 * a result of `approvals_resume`, so that an output never speaks as the user. The same news has the same id. There is
 * none for a request that has not ended, came from another surface, or whose result a tool call already had.
 */
export async function outcomeMessage<TRouter, TMessage extends UIMessage = UIMessage>(
  runtime: AgentRuntime<TRouter>,
  record: ApprovalRecord,
  options: Pick<ToolSetOptions, "maxResultBytes"> = {},
): Promise<TMessage | undefined> {
  const output = record.surface === "aiSdk" && (await newsOf(new Toolbox(untyped(runtime), "aiSdk", options), record));
  if (!output) return undefined;
  // Some providers take an id of at most 40 characters. The true outcome may follow an unknown one, and is no repeat.
  const id = `${record.outcome?.status === "unknown" ? "cut" : "end"}_${record.id}`;
  const part = {
    // Validating a history would blank the output of a static part whose tool is not in the set.
    type: "dynamic-tool",
    toolName: RESUME_TOOL,
    toolCallId: id,
    state: "output-available",
    input: { approvalId: record.id },
    output,
  };
  return { id, role: "assistant", parts: [part] } as TMessage;
}
