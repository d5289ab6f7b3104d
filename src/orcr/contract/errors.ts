/** Each error code, and the status that the `orcr` command exits with for it. */
export const EXIT_CODES = {
  invalid_request: 1,
  invalid_response: 1,
  transcript_unavailable: 1,
  forbidden: 1,
  server_error: 1,
  environment_error: 2,
  integration_missing: 2,
  wait_timeout: 3,
  blocked: 4,
  agent_ended: 5,
  not_found: 6,
  state_conflict: 7,
} as const;

export type OrcrErrorCode = keyof typeof EXIT_CODES;
export type ErrorDetails = Record<string, unknown>;
export interface ErrorBody {
  code: OrcrErrorCode;
  message: string;
  details: ErrorDetails;
}

/** The codes as a procedure declares them. In oRPC 2, a model hears only of an error that is declared. */
export const DECLARED_ERRORS = Object.fromEntries(Object.keys(EXIT_CODES).map((code) => [code, { status: 400 }]));

export class OrcrError extends Error {
  override name = "OrcrError";

  constructor(
    readonly code: OrcrErrorCode,
    message: string,
    readonly details: ErrorDetails = {},
  ) {
    super(message);
  }

  static from({ code, message, details }: ErrorBody): OrcrError {
    return new OrcrError(code, message, details);
  }
}

export type EnvironmentCause =
  | "config_invalid"
  | "unsafe_home"
  | "home_read_only"
  | "disk_full"
  | "store_damaged"
  | "terminal_missing"
  | "herdr_unreachable"
  | "server_start_failed"
  | "unsupported_version"
  | "temporal_missing"
  | "temporal_unreachable"
  | "worker_unreachable";

export const environmentError = (cause: EnvironmentCause, message: string, details: ErrorDetails = {}) =>
  new OrcrError("environment_error", message, { cause, ...details });

export const stateConflict = (reason: string, message: string, details: ErrorDetails = {}) =>
  new OrcrError("state_conflict", message, { reason, ...details });

export const invalidRequest = (message: string, details?: ErrorDetails) =>
  new OrcrError("invalid_request", message, details);

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** An error, what caused it, and so on. */
export const causesOf = (error: unknown): Error[] => (error instanceof Error ? [error, ...causesOf(error.cause)] : []);

/** The `code` of a failed system call, such as `ENOENT`. */
export const errnoOf = (error: unknown) => (error as NodeJS.ErrnoException | undefined)?.code;

export function errorBody(error: unknown): ErrorBody {
  return error instanceof OrcrError
    ? { code: error.code, message: error.message, details: error.details }
    : { code: "server_error", message: messageOf(error), details: {} };
}
