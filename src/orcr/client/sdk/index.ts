export { OrcrError, type OrcrErrorCode as ErrorCode } from "../../contract/errors.js";
export type { OrcrEvent } from "../../contract/events.js";
export type { Input, Method, Output } from "../../contract/index.js";
export type { Agent, Snapshot, Turn, WaitResult, WaitTarget } from "../../contract/schemas/agent.js";
export type { LogLine, Loop, LoopRun } from "../../contract/schemas/loop.js";
export type { Task, TaskDetails, TaskWaitResult } from "../../contract/schemas/task.js";
export type { AnswerSchema } from "../answers/shape.js";
export type { WaitOptions } from "../wait-here.js";
export type { AskParams } from "./ask.js";
export {
  AgentEndedError,
  BlockedError,
  EnvironmentError,
  ForbiddenError,
  IntegrationMissingError,
  InvalidRequestError,
  InvalidResponseError,
  NotFoundError,
  ServerError,
  StateConflictError,
  TranscriptUnavailableError,
  WaitTimeoutError,
} from "./errors.js";
export type { AgentHandle } from "./handle.js";
export { createOrcr, type Orcr, type OrcrOptions, orcr, type Watch } from "./orcr.js";
export type { ScopeOptions } from "./scope.js";
