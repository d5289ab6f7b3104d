// From the runtime's results to what an activity returns or throws. All of it is kept in the workflow's history.
import type { AgentRuntime, CapabilityError, CapabilityResult } from "../../core/index.js";
import { ApplicationFailure, CancelledFailure, failure } from "./sdk.js";
import { type ActivityReply, encode, fitsPayload, MAX_PAYLOAD_BYTES } from "./wire.js";

/** Whether the call failed before any of the application's middleware or handler ran. */
export const failedEarly = ({ stage }: CapabilityError) => stage !== "execution" && stage !== "output";

/** Whether the call ended while its procedure still ran. */
export const wasCutOff = ({ stage, code }: CapabilityError) =>
  stage === "execution" && (code === "TIMEOUT" || code === "CANCELLED");

function outputReply(runtime: AgentRuntime, output: unknown): ActivityReply {
  try {
    const text = encode(output);
    if (fitsPayload(text)) return { output: text };
  } catch (cause) {
    runtime.report("An output could not be stored in a workflow's history", cause);
  }
  const message = `The call ran, but its output is not plain data of at most ${MAX_PAYLOAD_BYTES} bytes.`;
  throw failure("OUTPUT_INVALID", message);
}

/** Like JSON, and so like Temporal's converter, but a BigInt in an error's details does not cost the error. */
const plain = (details: object): object =>
  JSON.parse(JSON.stringify(details, (_key, value) => (typeof value === "bigint" ? String(value) : value)));

/** Whoever can read the history learns the code, and otherwise no more than a model would. */
export function failureOf(error: CapabilityError, isRetried: boolean, executionId?: string): Error {
  const details = error.exposeToModel ? error.details : { outcome: error.details?.outcome };
  const concealed =
    error.stage === "output" ? "The call ran, but its output cannot be given." : "The operation failed.";
  return ApplicationFailure.create({
    type: error.code,
    message: error.exposeToModel ? error.publicMessage : concealed,
    nonRetryable: !isRetried,
    nextRetryDelay: isRetried && typeof details?.retryAfterMs === "number" ? details.retryAfterMs : undefined,
    details: [plain({ ...details, executionId })],
  });
}

export function toReply(
  runtime: AgentRuntime,
  result: CapabilityResult,
  mayRetry: (error: CapabilityError) => boolean,
): ActivityReply {
  if (result.status === "completed") return outputReply(runtime, result.output);
  if (result.status === "approval-required") return { approvalId: result.approval.id };
  const { error, executionId } = result;
  if (result.status === "cancelled")
    throw new CancelledFailure(error.publicMessage, [{ ...error.details, executionId }]);
  throw failureOf(error, error.retryable && mayRetry(error), executionId);
}
