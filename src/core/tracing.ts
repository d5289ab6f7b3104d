import type { ErrorCode } from "./errors.js";

export type SpanName =
  "agent.capability_call" | "agent.policy_evaluation" | "agent.approval_request" | "agent.procedure_execution";

export type SpanAttributes = Record<`${"orpc_agent" | "gen_ai" | "error"}.${string}`, string | number>;

export interface TracingSpan {
  setAttributes(attributes: SpanAttributes): void;
  /** Calls `work` once, with this span as the active one, and returns what it returns. */
  run<T>(work: () => T): T;
  /** `errorCode` is given if the work failed. Messages are not, since they may quote a payload. */
  end(errorCode?: ErrorCode): void;
}

export interface SpanOptions {
  attributes: SpanAttributes;
  /** Absent for `agent.capability_call`, which belongs under whatever span is active. */
  parent?: TracingSpan;
  /** Kept apart from the attributes, for an adapter to record only if asked to. */
  actorId?: string;
}

export interface TracingAdapter {
  startSpan(name: SpanName, options: SpanOptions): TracingSpan;
}

/** A span whose adapter cannot fail a call. */
export class Span {
  private readonly inner: TracingSpan | undefined;
  private ended = false;

  constructor(
    private readonly adapter: TracingAdapter,
    private readonly report: (error: unknown) => void,
    name: SpanName,
    private readonly options: SpanOptions,
  ) {
    this.inner = this.guarded(() => adapter.startSpan(name, options));
  }

  child(name: SpanName, attributes?: SpanAttributes): Span {
    // The `gen_ai` attributes are not handed down, or one call would count as several.
    const inherited = Object.entries(this.options.attributes).filter(([key]) => key.startsWith("orpc_agent."));
    const options = { attributes: { ...Object.fromEntries(inherited), ...attributes }, parent: this.inner };
    return new Span(this.adapter, this.report, name, options);
  }

  setAttributes(attributes: SpanAttributes): void {
    this.guarded(() => this.inner?.setAttributes(attributes));
  }

  /** `work` must not throw; it may reject. */
  run<T>(work: () => T): T {
    let ran: { result: T } | undefined;
    const once = () => {
      ran ??= { result: work() };
      return ran.result;
    };
    this.guarded(() => this.inner?.run(once));
    return once();
  }

  /** The first end stands: an execution that timed out may still settle. */
  end(outcome: string, errorCode?: ErrorCode): void {
    if (this.ended) return;
    this.ended = true;
    const failed = errorCode && { "orpc_agent.error_code": errorCode, "error.type": errorCode };
    this.setAttributes({ "orpc_agent.outcome": outcome, ...failed });
    this.guarded(() => this.inner?.end(errorCode));
  }

  private guarded<T>(use: () => T): T | undefined {
    try {
      return use();
    } catch (error) {
      this.report(error);
      return undefined;
    }
  }
}
