const GENERIC_MESSAGE = "The operation failed.";
export const MAY_HAVE_RUN =
  "The call ran, and then failed: it may have taken effect. Do not repeat it without checking.";

/** The codes that a model may see, with their default messages. */
const PUBLIC_MESSAGES = {
  CAPABILITY_NOT_FOUND: "No such capability is available.",
  INPUT_INVALID: "The input is not valid.",
  UNAUTHENTICATED: "The caller is not authenticated.",
  FORBIDDEN: "The caller may not do this.",
  POLICY_DENIED: "A policy denied this call.",
  RATE_LIMITED: "A limit has been reached.",
  APPROVAL_REQUIRED: "This call needs approval.",
  APPROVAL_PENDING: "The request is still waiting for approval.",
  APPROVAL_REJECTED: "The request was rejected.",
  APPROVAL_EXPIRED: "The request has expired.",
  APPROVAL_CANCELLED: "The request was cancelled.",
  APPROVAL_CONSUMED: "The approval has already been used.",
  APPROVAL_SELF_APPROVAL: "Nobody may decide their own request.",
  APPROVAL_NOT_FOUND: "No such approval exists.",
  TIMEOUT: "The call timed out.",
  CANCELLED: "The call was cancelled.",
} as const;

export type ErrorCode =
  | keyof typeof PUBLIC_MESSAGES
  | "EXECUTION_FAILED"
  | "POLICY_FAILED"
  | "APPROVAL_INPUT_MISMATCH"
  | "APPROVAL_UNSERIALIZABLE_INPUT"
  | "OUTPUT_INVALID"
  | "AUDIT_UNAVAILABLE"
  | "STORE_UNAVAILABLE"
  | "INTERNAL_ERROR";

export type Stage =
  "request" | "discovery" | "validation" | "policy" | "approval" | "limits" | "audit" | "execution" | "output";

export interface CapabilityErrorOptions {
  code: ErrorCode;
  /** @default "execution" */
  stage?: Stage;
  /** For developers and logs; never shown to a model. @default publicMessage */
  message?: string;
  /** What a model reads if the error is exposed. @default a sentence for the code */
  publicMessage?: string;
  /** @default false */
  retryable?: boolean;
  /** @default true for the public codes */
  exposeToModel?: boolean;
  details?: Record<string, unknown>;
  cause?: unknown;
}

export class CapabilityError extends Error {
  override readonly name = "CapabilityError";
  readonly code: ErrorCode;
  readonly stage: Stage;
  readonly publicMessage: string;
  readonly retryable: boolean;
  readonly exposeToModel: boolean;
  readonly details: Record<string, unknown> | undefined;

  constructor(options: CapabilityErrorOptions) {
    const standard = (PUBLIC_MESSAGES as Partial<Record<ErrorCode, string>>)[options.code];
    const publicMessage = options.publicMessage ?? standard ?? GENERIC_MESSAGE;
    super(options.message ?? publicMessage, options.cause === undefined ? undefined : { cause: options.cause });
    this.code = options.code;
    this.stage = options.stage ?? "execution";
    this.publicMessage = publicMessage;
    this.retryable = options.retryable ?? false;
    this.exposeToModel = options.exposeToModel ?? standard !== undefined;
    this.details = options.details;
  }
}

/**
 * An error of the runtime's own. It has no stack: that would cost more than the rest of a refusal,
 * and would tell a hidden capability from an unknown one.
 */
export function failure(
  code: ErrorCode,
  stage: Stage,
  options?: Omit<CapabilityErrorOptions, "code" | "stage">,
): CapabilityError {
  const { stackTraceLimit } = Error;
  Reflect.set(Error, "stackTraceLimit", 0);
  const error = new CapabilityError({ code, stage, ...options });
  Reflect.set(Error, "stackTraceLimit", stackTraceLimit);
  return error;
}

export interface ModelError {
  code: ErrorCode;
  message: string;
  retryable: boolean;
  details?: Record<string, unknown>;
}

/** All that a model may learn of a failure. */
export function toModelError(error: unknown): ModelError {
  if (!(error instanceof CapabilityError))
    return { code: "INTERNAL_ERROR", message: GENERIC_MESSAGE, retryable: false };
  const { code, publicMessage, retryable, details } = error;
  if (!error.exposeToModel) return { code: "INTERNAL_ERROR", message: GENERIC_MESSAGE, retryable };
  return { code, message: publicMessage, retryable, ...(details && { details }) };
}
