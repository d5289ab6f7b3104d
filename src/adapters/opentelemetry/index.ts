import { context, type Span, SpanStatusCode, type Tracer, trace } from "@opentelemetry/api";
import type { ErrorCode, SpanAttributes, TracingAdapter, TracingSpan } from "../../core/index.js";
import { optionRules as is } from "../../core/internal.js";

export interface OpenTelemetryTracingOptions {
  /** @default trace.getTracer("orpc-agent") */
  tracer?: Tracer;
  /** Adds `orpc_agent.actor_id` to each call's span. @default false */
  actorIdAttribute?: boolean;
}

class OpenTelemetrySpan implements TracingSpan {
  constructor(readonly span: Span) {}

  setAttributes(attributes: SpanAttributes): void {
    this.span.setAttributes(attributes);
  }

  run<T>(work: () => T): T {
    return context.with(trace.setSpan(context.active(), this.span), work);
  }

  end(errorCode?: ErrorCode): void {
    if (errorCode) this.span.setStatus({ code: SpanStatusCode.ERROR, message: errorCode });
    this.span.end();
  }
}

const optionsRule = is.shape({ tracer: is.withMethods("startSpan"), actorIdAttribute: is.boolean });

/** Reports a runtime's spans to OpenTelemetry, under the active span. A handler's own spans nest under them. */
export function createOpenTelemetryTracing(options: OpenTelemetryTracingOptions = {}): TracingAdapter {
  is.assertValid("OpenTelemetry options", options, optionsRule);
  const { tracer = trace.getTracer("orpc-agent"), actorIdAttribute = false } = options;
  return {
    startSpan(name, { attributes, parent, actorId }) {
      const under = parent instanceof OpenTelemetrySpan ? trace.setSpan(context.active(), parent.span) : undefined;
      const span = tracer.startSpan(name, { attributes }, under);
      if (actorIdAttribute && actorId !== undefined) span.setAttribute("orpc_agent.actor_id", actorId);
      return new OpenTelemetrySpan(span);
    },
  };
}
