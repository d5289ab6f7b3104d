import * as is from "../config/rules.js";
import type { AuditData, AuditEvent, AuditEventType, AuditSink, AuditSubject } from "./events.js";
import { createInputHasher } from "./input-hash.js";
import { Outlet } from "./outlet.js";

/** How long a durable sink may take before a call that is not strict goes on without it. */
const PATIENCE_MS = 5000;

export interface AuditOptions {
  sinks: readonly AuditSink[];
  /** Runs nothing until every sink has taken `capability.started`. @default false */
  strict?: boolean;
  /** Hears of each event that a sink lost. @default the runtime's `onError` hears of their sum */
  onSinkError?(error: unknown, event: AuditEvent): unknown;
  /** How many events a sink with no queue of its own may leave unsettled. Later ones are dropped. @default 20_000 */
  maxPendingEvents?: number;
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
    maxPendingEvents: is.integer(1),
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
  private readonly outlets: readonly Outlet[];

  constructor(
    config: AuditConfig,
    private readonly now: () => Date,
    background: { report(what: string, cause: unknown): void },
  ) {
    this.options =
      typeof config === "object" && "sinks" in config
        ? { ...config, sinks: [...config.sinks] }
        : { sinks: [config].flat() };
    this.enabled = this.options.sinks.length > 0;
    this.hashInput = createInputHasher(this.options.hashKey);
    const { sinks, onSinkError, strict = false, maxPendingEvents = 20_000 } = this.options;
    const report = (what: string, cause: unknown) => background.report(what, cause);
    this.outlets = sinks.map((sink) => new Outlet(sink, { maxPendingEvents, strict, onSinkError, report }));
  }

  /** Hands an event to every sink without waiting for any. */
  emit<Type extends AuditEventType>(type: Type, subject: AuditSubject, data: AuditData[Type]): void {
    if (!this.enabled) return;
    const event = this.toEvent(type, subject, data);
    for (const outlet of this.outlets) void outlet.send(event);
  }

  /** As `emit`, but waits for the durable sinks while they are healthy, if there are any. It never rejects. */
  record<Type extends AuditEventType>(type: Type, subject: AuditSubject, data: AuditData[Type]) {
    if (!this.enabled) return undefined;
    const event = this.toEvent(type, subject, data);
    let stored: Promise<unknown> | undefined;
    for (const outlet of this.outlets) {
      const own = outlet.sendAndWait(event, PATIENCE_MS);
      if (own) stored = stored ? Promise.all([stored, own]) : own;
    }
    return stored;
  }

  /** As `emit`, but settles as all the sinks do. */
  async emitDurably<Type extends AuditEventType>(type: Type, subject: AuditSubject, data: AuditData[Type]) {
    const event = this.toEvent(type, subject, data);
    await Promise.all(this.outlets.map((outlet) => outlet.send(event, true)));
  }

  /** Without this, a loop of calls that never yields would overflow the queue of a sink that is quite well. */
  backlog(): Promise<void> | undefined {
    for (const outlet of this.outlets) {
      const catchingUp = outlet.backlog();
      if (catchingUp) return catchingUp;
    }
    return undefined;
  }

  /** Resolves when the sinks have settled every event so far. */
  async flush(): Promise<void> {
    await Promise.all(this.outlets.map((outlet) => outlet.flush()));
  }

  private toEvent(type: AuditEventType, subject: AuditSubject, data: object): AuditEvent {
    const { surface, actor, executionId, capabilityId, correlationId, inputHash } = subject;
    const timestamp = this.now();
    return { type, timestamp, surface, actor, executionId, capabilityId, correlationId, inputHash, data } as AuditEvent;
  }
}
