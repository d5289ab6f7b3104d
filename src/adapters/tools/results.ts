import {
  type AgentRuntime,
  type ApprovalRecord,
  type CapabilityResult,
  type ErrorCode,
  type ModelError,
  toModelError,
} from "../../core/index.js";
import { clip, isRepeatable, MAY_HAVE_RUN } from "../../core/internal.js";
import { RESUME_TOOL, type ToolEntry } from "./catalog.js";
import { type JsonValue, type ResultBudget, TooLargeError, toJson } from "./json.js";
import type { ToolSetOptions } from "./options.js";

export type ToolErrorCode = ErrorCode | "RESULT_TOO_LARGE";

/** All that a model receives from a tool. It is always JSON-safe. */
export type ToolResult<TData = JsonValue> =
  | { status: "ok"; data: TData }
  | { status: "approval-required"; approvalId: string; message: string; expiresAt: string; url?: string }
  | { status: "error"; error: { code: ToolErrorCode; message: string; retryable: boolean; details?: JsonValue } };

/** One chunk of a stream, for the application to show. The model gets them all in the result. */
export type ToolProgress<TChunk = JsonValue> = { status: "streaming"; index: number; chunk: TChunk };

const DEFAULT_MAX_RESULT_BYTES = 2 ** 20;
const MAX_FILE_BYTES = 32 * 2 ** 20;
/** A handler may put a whole upstream response in its error. */
const MAX_MESSAGE_LENGTH = 10_000;

export const toolError = (code: ToolErrorCode, message: string): ToolResult => ({
  status: "error",
  error: { code, message, retryable: false },
});

const isSafeToRepeat = ({ capability }: ToolEntry) => capability !== undefined && isRepeatable(capability.meta);

/** A model that hears only of a failure tries again, and may pay twice. */
const ranUnseen = (entry: ToolEntry) =>
  toolError(
    "INTERNAL_ERROR",
    `The call ran, but its result cannot be shown.${isSafeToRepeat(entry) ? "" : " Do not repeat it."}`,
  );

function stateOf({ status, waitingFor }: ApprovalRecord, hasLink: boolean): string {
  if (status === "approved") return "This call has been approved, but has not run yet.";
  const needs = waitingFor === "requester" ? "the user's own confirmation, which you cannot give" : "approval";
  return `This call has not run: it needs ${needs}. Tell the user${hasLink ? ", and give them the link" : ""}.`;
}

/** Turns what the runtime gives into what a model is told. */
export class Presenter {
  private readonly maxBytes: number;

  constructor(
    private readonly runtime: AgentRuntime,
    private readonly options: ToolSetOptions,
  ) {
    this.maxBytes = options.maxResultBytes ?? DEFAULT_MAX_RESULT_BYTES;
  }

  budget(): ResultBudget {
    return { bytes: this.maxBytes, fileBytes: Math.max(this.maxBytes, MAX_FILE_BYTES) };
  }

  async result(entry: ToolEntry, result: CapabilityResult, args?: unknown): Promise<ToolResult> {
    if (result.status === "completed") return await this.output(entry, result.output);
    if (result.status === "approval-required") return await this.waiting(result.approval);
    const { error } = result;
    // The result ends here, so without this nobody would learn what the model is not told.
    if (!error.exposeToModel) this.runtime.report(`The tool call ${result.executionId} failed`, error);
    if (error.stage === "output") return ranUnseen(entry);
    if (!error.exposeToModel && error.details?.outcome === "unknown") return toolError("INTERNAL_ERROR", MAY_HAVE_RUN);
    return await this.error(toModelError(error), error.stage === "validation" ? { entry, args } : undefined);
  }

  async output(entry: ToolEntry, output: unknown): Promise<ToolResult> {
    try {
      return { status: "ok", data: await toJson(output, this.budget()) };
    } catch (cause) {
      return this.unwritable(entry, cause);
    }
  }

  unwritable(entry: ToolEntry, cause: unknown): ToolResult {
    this.runtime.report(`The result of ${entry.name} could not be given to the model`, cause);
    if (!(cause instanceof TooLargeError)) return ranUnseen(entry);
    const next = isSafeToRepeat(entry) ? "Ask for less." : "Do not repeat it.";
    return toolError("RESULT_TOO_LARGE", `The call ran, but its result is too large to show. ${next}`);
  }

  /** `refused` holds the arguments, if it was validation that failed. */
  async error({ details, ...told }: ModelError, refused?: { entry: ToolEntry; args: unknown }): Promise<ToolResult> {
    const error = { ...told, message: clip(told.message, MAX_MESSAGE_LENGTH).toWellFormed() };
    if (!details) return { status: "error", error };
    try {
      const { issues } = details;
      if (!refused || !Array.isArray(issues))
        return { status: "error", error: { ...error, details: await toJson(details, this.budget()) } };
      const { pathOf, advise } = refused.entry.input;
      const message = error.message + (advise?.(refused.args, JSON.stringify(issues)) ?? "");
      const known = issues.map((issue) => ({ ...issue, path: pathOf?.(issue.path) ?? issue.path }));
      return await this.error({ ...error, message, details: { ...details, issues: known } });
    } catch (cause) {
      this.runtime.report("An error's details could not be given to the model", cause);
      return { status: "error", error };
    }
  }

  private async linkTo(record: ApprovalRecord) {
    try {
      const url = await this.options.approvals?.url?.(record);
      return url ? String(url) : undefined;
    } catch (cause) {
      this.runtime.report("approvals.url failed", cause);
      return undefined;
    }
  }

  private whatFollows(): string {
    const canAsk = this.options.approvals?.resumeTool;
    if (this.runtime.inspect().approvals.runs) {
      const learn = canAsk ? ` To learn how it ended, call ${RESUME_TOOL} with this approvalId.` : "";
      return `Do not repeat the call: once approved, it runs by itself.${learn}`;
    }
    if (canAsk) return `To run it once approved, call ${RESUME_TOOL} with this approvalId.`;
    return "Do not repeat the call, and do not promise that it will run: approval alone does not run it.";
  }

  async waiting(record: ApprovalRecord): Promise<ToolResult> {
    const url = await this.linkTo(record);
    const expiresAt = record.expiresAt.toISOString();
    return {
      status: "approval-required",
      approvalId: record.id,
      message: `${stateOf(record, url !== undefined)} ${this.whatFollows()}`,
      expiresAt,
      ...(url && { url }),
    };
  }
}
