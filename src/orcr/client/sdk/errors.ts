import { type ErrorDetails, OrcrError, type OrcrErrorCode } from "../../contract/errors.js";

interface ErrorClass<Code extends OrcrErrorCode> {
  new (message: string, details?: ErrorDetails): OrcrError & { readonly code: Code };
}

const withCode = <Code extends OrcrErrorCode>(code: Code): ErrorClass<Code> =>
  class extends OrcrError {
    declare readonly code: Code;

    constructor(message: string, details?: ErrorDetails) {
      super(code, message, details);
      this.name = new.target.name;
    }
  };

export class InvalidRequestError extends withCode("invalid_request") {}
/** No answer fitted the schema. `details` has the `problems` and the `text` of the last one. */
export class InvalidResponseError extends withCode("invalid_response") {}
export class TranscriptUnavailableError extends withCode("transcript_unavailable") {}
export class ForbiddenError extends withCode("forbidden") {}
export class ServerError extends withCode("server_error") {}
/** `details.cause` says what is wrong. */
export class EnvironmentError extends withCode("environment_error") {}
export class IntegrationMissingError extends withCode("integration_missing") {}
export class WaitTimeoutError extends withCode("wait_timeout") {}
/** The agent needs a person. It is left running, and `details.blocked_kind` says why. */
export class BlockedError extends withCode("blocked") {}
/** The agent was cut short. `details.exit_reason` says how. */
export class AgentEndedError extends withCode("agent_ended") {}
export class NotFoundError extends withCode("not_found") {}
/** `details.reason` says which conflict. */
export class StateConflictError extends withCode("state_conflict") {}

const CLASSES: { [Code in OrcrErrorCode]: ErrorClass<Code> } = {
  invalid_request: InvalidRequestError,
  invalid_response: InvalidResponseError,
  transcript_unavailable: TranscriptUnavailableError,
  forbidden: ForbiddenError,
  server_error: ServerError,
  environment_error: EnvironmentError,
  integration_missing: IntegrationMissingError,
  wait_timeout: WaitTimeoutError,
  blocked: BlockedError,
  agent_ended: AgentEndedError,
  not_found: NotFoundError,
  state_conflict: StateConflictError,
};

/** Throws an orcr error as an instance of its code's class, and any other as it is. */
export function rethrow(error: unknown): never {
  const Class = error instanceof OrcrError && CLASSES[error.code];
  throw Class && !(error instanceof Class) ? new Class(error.message, error.details) : error;
}

export async function* withErrorClasses<Item>(items: AsyncIterable<Item>): AsyncGenerator<Item, void> {
  try {
    yield* items;
  } catch (error) {
    rethrow(error);
  }
}
