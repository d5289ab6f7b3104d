import * as is from "../config/rules.js";
import type { Background } from "../runtime/background.js";
import { isThenable, type MaybePromise } from "../values/kinds.js";
import type { AuditData, AuditEvent, AuditEventType, AuditSink, AuditSubject } from "./events.js";
import { createInputHasher } from "./input-hash.js";

export interface AuditOptions {
  sinks: readonly AuditSink[];
  /** Runs nothing until every sink has taken `capability.started`. @default false */
  strict?: boolean;
  /** @default the runtime's `onError` */
  onSinkError?(error: unknown, event: AuditEvent): unknown;
  /** Puts the listed ids in `capabilities.discovered`. @default false */
  verbose?: boolean;
  /** The secret behind `inputHash`. Share one to compare hashes across processes. @default random */
  hashKey?: string | Uint8Array;
}

export type AuditConfig = AuditSink | readonly AuditSink[] | AuditOptions;

const optionsRule = is.shape(
  {
    sinks: is.listOf(is.callback),
    strict: is.boolean,
    onSinkError: is.callback,
    verbose: is.boolean,
    hashKey: (key, at) =>
      (typeof key === "string" || key instanceof Uint8Array) && key.length > 0
        ? []
        : [`${at} must be a non-empty string or bytes`],
  },
  ["sinks"],
);

export const auditRule: is.Rule = (value, at) => {
  if (typeof value === "function") return [];
  if (Array.isArray(value)) return is.listOf(is.callback)(value, at);
  const problems = optionsRule(value, at);
  const options = value as AuditOptions | null;
  if (options?.strict && options.sinks?.length === 0) problems.push(`${at}.strict needs at least one sink`);
  return problems;
};

export class Auditor {
  readonly options: AuditOptions;
  readonly enabled: boolean;
  readonly hashInput: (input: unknown) => string;

  constructor(
    config: AuditConfig,
    private readonly now: () => Date,
    private readonly background: Background,
  ) {
    this.options =
      typeof config === "object" && "sinks" in config
        ? { ...config, sinks: [...config.sinks] }
        : { sinks: [config].flat() };
    this.enabled = this.options.sinks.length > 0;
    this.hashInput = createInputHasher(this.options.hashKey);
    for (const sink of this.options.sinks) {
      sink.onOutage?.((cause) => background.report("An audit sink cannot write, and holds events in memory", cause));
    }
  }

  /** Hands an event to every sink without waiting for any. */
  emit<Type extends AuditEventType>(type: Type, subject: AuditSubject, data: AuditData[Type]): void {
    if (!this.enabled) return;
    const event = this.toEvent(type, subject, data);
    for (const sink of this.options.sinks) void this.deliver(sink, event);
  }

  /** As `emit`, but settles as the sinks do. */
  async emitDurably<Type extends AuditEventType>(type: Type, subject: AuditSubject, data: AuditData[Type]) {
    const event = this.toEvent(type, subject, data);
    await Promise.all(this.options.sinks.map((sink) => this.deliver(sink.urgently ?? sink, event)));
  }

  /** Without this, a loop of calls that never yields would overflow the queue of a sink that is quite well. */
  backlog(): Promise<void> | undefined {
    for (const sink of this.options.sinks) {
      const catchingUp = sink.backlog?.();
      if (catchingUp) return catchingUp;
    }
    return undefined;
  }

  private toEvent(type: AuditEventType, subject: AuditSubject, data: object): AuditEvent {
    const { surface, actor, executionId, capabilityId, correlationId, inputHash } = subject;
    const timestamp = this.now();
    return { type, timestamp, surface, actor, executionId, capabilityId, correlationId, inputHash, data } as AuditEvent;
  }

  private deliver(sink: AuditSink, event: AuditEvent): MaybePromise<unknown> {
    let written: unknown;
    try {
      written = sink(event);
    } catch (error) {
      written = Promise.reject(error);
    }
    if (isThenable(written)) {
      const { onSinkError } = this.options;
      const reported = onSinkError ? Promise.resolve(written).catch((error) => onSinkError(error, event)) : written;
      this.background.track(`An audit sink failed on ${event.type}`, reported);
    }
    return written;
  }
}
