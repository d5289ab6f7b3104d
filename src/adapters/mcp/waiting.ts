// Carries a call that waits for approval as far as the client's user can take it.
import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type ElicitRequestParams,
  type ElicitResult,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
} from "@modelcontextprotocol/server";
import type { ApprovalRecord } from "../../core/index.js";
import type { ToolEntry } from "../tools/catalog.js";
import { type ToolResult, toolError } from "../tools/results.js";
import type { McpCall } from "./channel.js";
import { confirmationForm, takesForms, takesLinks, verdictIn } from "./questions.js";

const TOPICS = ["confirmation", "approval"] as const;
type Topic = (typeof TOPICS)[number];

/**
 * How long an older client has to answer. A link is only an offer, and the model must still get the request's id
 * within the minute that clients give a call. A confirmation has nothing to go on with until it is answered.
 */
const PATIENCE_MS = { approval: 45_000, confirmation: 600_000 };

function capabilitiesOf({ channel, server, request }: McpCall): ClientCapabilities | undefined {
  if (channel.era === "modern") return Object(request.envelope)[CLIENT_CAPABILITIES_META_KEY];
  return channel.showForm ? { elicitation: { form: {} } } : server.getClientCapabilities();
}

/** `approvals_resume` tells of a request that still waits with an error. */
function waitingIdOf(entry: ToolEntry, result: ToolResult): unknown {
  if (result.status === "approval-required") return result.approvalId;
  const isPending = !entry.capability && result.status === "error" && result.error.code === "APPROVAL_PENDING";
  return isPending ? Object(result.error.details).approvalId : undefined;
}

/** What the user was last asked. */
interface Asked {
  topic: Topic;
  record: ApprovalRecord;
}

/** Each request's confirmation is asked for once, and last of all the link is offered. */
async function nextQuestion(call: McpCall, entry: ToolEntry, result: ToolResult, last: Asked | undefined) {
  const id = last?.topic === "approval" ? undefined : waitingIdOf(entry, result);
  const client = id === undefined ? undefined : capabilitiesOf(call);
  const record = client?.elicitation && (await call.toolbox.ownRequest(id, call.origin));
  if (!record) return undefined;
  const isOwnTurn = record.waitingFor === "requester";
  if (isOwnTurn && last?.record.id === record.id) return undefined;
  const form = isOwnTurn && takesForms(client) && (await confirmationForm(record));
  if (form) return { topic: "confirmation", record, params: form } as const;
  const url = result.status === "approval-required" ? result.url : undefined;
  if (!url || !URL.canParse(url) || !takesLinks(client)) return undefined;
  const needs = isOwnTurn ? "your confirmation, which you can give" : "approval. An approver can decide it";
  const params = {
    mode: "url",
    url,
    elicitationId: record.id,
    message: `${entry.name} needs ${needs} at this link.`,
  } as const;
  return { topic: "approval", record, params } as const;
}

/** An answer about a link says only whether the user opened it, and decides nothing. */
async function takeAnswer(call: McpCall, entry: ToolEntry, record: ApprovalRecord, topic: Topic, answer: object) {
  const { toolbox, origin, args } = call;
  const status = topic === "confirmation" ? verdictIn(answer) : undefined;
  const sameCall = entry.capability && { expectedInput: entry.input.read(args) };
  if (status) return toolbox.present.result(entry, await toolbox.confirm(record.id, { status, ...sameCall }, origin));
  const latest = await toolbox.ownRequest(record.id, origin);
  if (latest?.status === "pending") return toolbox.present.waiting(latest);
  return toolbox.present.result(entry, await toolbox.resume(record.id, origin));
}

function askOlderClient({ channel, server, request }: McpCall, params: ElicitRequestParams, timeout: number) {
  const options = { signal: request.signal, timeout, relatedRequestId: request.id };
  const asking: Promise<ElicitResult> =
    channel.showForm?.(server, params, options) ?? server.elicitInput(params, options);
  return asking.catch(() => undefined);
}

/** Puts the questions that a result calls for. A newer client is given one, and answers it by calling again. */
export async function carryOn(
  call: McpCall,
  entry: ToolEntry,
  result: ToolResult,
  last?: Asked,
): Promise<ToolResult | InputRequiredResult> {
  const question = await nextQuestion(call, entry, result, last);
  if (!question) return result;
  const { topic, record, params } = question;
  if (call.channel.era === "modern") {
    const { message } = params;
    const request =
      params.mode === "url" ? inputRequired.elicitUrl({ url: params.url, message }) : inputRequired.elicit(params);
    return inputRequired({ inputRequests: { [topic]: request }, requestState: record.id });
  }
  const answer = await askOlderClient(call, params, PATIENCE_MS[topic]);
  return answer ? carryOn(call, entry, await takeAnswer(call, entry, record, topic, answer), question) : result;
}

/** Goes on from the answer that a newer client's call brings. `undefined` if it brings none. */
export async function carryOnFromAnswer(call: McpCall, entry: ToolEntry) {
  const { toolbox, origin, request, args } = call;
  const topic = TOPICS.find((each) => inputResponse(request.inputResponses, each).kind === "elicit");
  if (!topic) return undefined;
  // The id came back from the client, so it counts only if it is this caller's request, for this tool.
  const record = await toolbox.ownRequest(request.requestState(), origin);
  const isMeant = entry.capability
    ? record?.capabilityId === entry.capability.id
    : record?.id === entry.input.read(args);
  // Starting the call afresh could run what the user has just refused, or what has already run.
  if (!record || !isMeant)
    return toolError("APPROVAL_NOT_FOUND", "The user's answer matches no request of this caller's, so it ran nothing.");
  const answer = inputResponse(request.inputResponses, topic);
  return carryOn(call, entry, await takeAnswer(call, entry, record, topic, answer), { topic, record });
}
