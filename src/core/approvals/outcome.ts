// How an approved call ended: as it is stored, as a record shows it, and as a result for a caller who asks late.
import { type CapabilityError, failure } from "../errors.js";
import type { CapabilityResult } from "../runtime/results.js";
import { decodeValue, encodeValue } from "../values/codec.js";
import type { MaybePromise } from "../values/kinds.js";
import { typeOfFile } from "../values/media-types.js";
import { lookOfOutput, toPlain } from "../values/plain.js";
import { assertWithinLimits } from "../values/size.js";
import type { ApprovalProgress, StoredOutcome } from "./coordinator.js";
import type { ApprovalOutcome } from "./record.js";

const KEPT = { maxInputBytes: 2 ** 20, maxInputValues: 2 ** 21, maxInputDepth: 256 };
/** Each takes at least two bytes. */
const MAX_KEPT_PARTS = KEPT.maxInputBytes / 2;

/** The call has run, so a value that cannot be kept is left out rather than made a failure. */
function encodeIfPossible(value: unknown, look = lookOfOutput): string | undefined {
  try {
    const plain = toPlain(value, MAX_KEPT_PARTS, look, (field) => typeof field !== "function");
    assertWithinLimits(plain, KEPT);
    return encodeValue(plain);
  } catch {
    return undefined;
  }
}

/** A file is kept in the form that a tool's result gives it, so that a model which asks late still gets a file. */
async function readFiles(files: readonly Blob[]): Promise<Map<object, unknown>> {
  if (files.reduce((sum, { size }) => sum + size, 0) > KEPT.maxInputBytes) throw new RangeError("They are too large.");
  const read = files.map(async (file) => {
    const bytes = Buffer.from(await file.arrayBuffer());
    const [type, base64] = [typeOfFile(file.type, bytes), bytes.toString("base64")];
    return [file, file instanceof File ? { name: file.name, type, base64 } : { type, base64 }] as const;
  });
  return new Map(await Promise.all(read));
}

/** An output as an outcome keeps it, if it can. Only one that holds files is walked again, once those are read. */
export function encodeOutput(output: unknown): MaybePromise<string | undefined> {
  const found: Blob[] = [];
  const encoded = encodeIfPossible(output, (each) => (each instanceof Blob ? found.push(each) : lookOfOutput(each)));
  if (encoded === undefined || found.length === 0) return encoded;
  return readFiles(found).then(
    (files) => encodeIfPossible(output, (each) => files.get(each) ?? lookOfOutput(each)),
    () => undefined,
  );
}

/** Keeps neither the message nor the cause, which are for developers and may hold anything. */
export function failedWith(error: CapabilityError, ran: boolean, endedAt: number): StoredOutcome {
  const { code, stage, publicMessage, retryable, exposeToModel } = error;
  const details = error.details && encodeIfPossible(error.details);
  return { status: "failed", error: { code, stage, publicMessage, retryable, exposeToModel, details }, ran, endedAt };
}

export function loadOutcome({ outcome, use }: ApprovalProgress = {}): ApprovalOutcome | undefined {
  if (!outcome) return undefined;
  const end = { endedAt: new Date(outcome.endedAt), executionId: use?.executionId, automatic: use?.automatic === true };
  if (outcome.status === "unknown") return { status: "unknown", ...end };
  if (outcome.status === "completed") {
    if (outcome.output === undefined) return { status: "completed", output: undefined, outputOmitted: true, ...end };
    return { status: "completed", output: decodeValue(outcome.output), ...end };
  }
  const { code, stage = "execution", details: encoded, ...told } = outcome.error;
  const details = encoded === undefined ? undefined : (decodeValue(encoded) as CapabilityError["details"]);
  return { status: "failed", error: failure(code, stage, { ...told, details }), ran: outcome.ran, ...end };
}

/** The result that the call's own caller had, as nearly as it is known. */
export function resultOfOutcome(outcome: ApprovalOutcome): CapabilityResult {
  const { executionId = "" } = outcome;
  const failed = (error: CapabilityError) => ({ status: "failed", executionId, error }) as const;
  if (outcome.status === "failed") return failed(outcome.error);
  if (outcome.status === "unknown") {
    const publicMessage =
      "The call began and its outcome is unknown: it may have taken effect. Check before repeating it.";
    const details = { outcome: "unknown" };
    return failed(failure("EXECUTION_FAILED", "execution", { publicMessage, exposeToModel: true, details }));
  }
  if (!outcome.outputOmitted) return { status: "completed", executionId, output: outcome.output };
  const publicMessage = "The call ran, but its result could not be kept. Do not repeat it.";
  return failed(failure("OUTPUT_INVALID", "output", { publicMessage, exposeToModel: true }));
}
