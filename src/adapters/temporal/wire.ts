// What workflows and activities say to each other. It runs inside Temporal's sandbox too, so it loads nothing of Node's.
// Histories keep these names and shapes, and must replay under every later release.
import type { ApplicationFailure } from "@temporalio/common";
import { parse, stringify } from "devalue";
import type { ErrorCode } from "../../core/index.js";

/** Just under Temporal's default limit for one payload. */
export const MAX_PAYLOAD_BYTES = 2_000_000;

export interface InvokeRequest {
  capabilityId: string;
  /** Encoded, as are `caller` and `output`. */
  input: string;
  caller: string;
  idempotencyKey?: string;
  timeoutMs?: number;
}

export interface ResumeRequest {
  approvalId: string;
  caller: string;
  timeoutMs?: number;
}

export type ActivityReply = { output: string } | { approvalId: string };

export interface CapabilityActivities {
  orpcAgentInvoke(request: InvokeRequest): Promise<ActivityReply>;
  /** Fails, to be tried again, for as long as the request is pending. */
  orpcAgentAwaitDecision(approvalId: string): Promise<void>;
  orpcAgentResume(request: ResumeRequest): Promise<ActivityReply>;
  orpcAgentWithdraw(approvalId: string): Promise<void>;
}

export const decisionSignal = (approvalId: string) => `orpcAgentDecided:${approvalId}`;

/** Each side gets Temporal's class in its own way. */
export function failuresWith(Failure: typeof ApplicationFailure) {
  const failure = (code: ErrorCode, message: string, details: object = {}) =>
    Failure.nonRetryable(message, code, details);
  const lost = "The worker was lost during the call, which may have taken effect. Check before repeating it.";
  return { failure, outcomeUnknown: () => failure("EXECUTION_FAILED", lost, { outcome: "unknown" }) };
}

// A Buffer shares its memory with others, and the sandbox has neither Buffers nor base64. So bytes travel as hex.
const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));
const reducers = {
  Bytes: (value: unknown) =>
    Object.prototype.toString.call(value) === "[object Uint8Array]" && [
      Array.from(value as Uint8Array, (byte) => HEX[byte]).join(""),
    ],
};
const revivers = {
  Bytes: ([hex]: [string]) => Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16)),
};

/** Temporal's own converter is JSON, which would lose Dates, Maps and Sets, and throws on a BigInt. */
export const encode = (value: unknown): string => stringify(value, reducers);
export const decode = (text: string): unknown => parse(text, revivers);

/** Six bytes is the most that JSON spends on a character. */
export const fitsPayload = (text: string) =>
  text.length * 6 < MAX_PAYLOAD_BYTES || new TextEncoder().encode(JSON.stringify(text)).length <= MAX_PAYLOAD_BYTES;
