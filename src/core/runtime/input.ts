import type { StandardSchemaV1 } from "@standard-schema/spec";
import { validatorOf } from "../capabilities/validator.js";
import { type CapabilityError, failure } from "../errors.js";
import { clip } from "../values/clip.js";
import { Copier, FROZEN_DATA, FROZEN_PARSED } from "../values/copy.js";
import { fingerprint } from "../values/fingerprint.js";
import { isThenable, type MaybePromise } from "../values/kinds.js";
import { assertWithinLimits, InputTooLargeError, type SizeLimits } from "../values/size.js";
import type { Call } from "./call.js";
import type { Governed } from "./kernel.js";

/** In an input with more parts than this, validation may stop at the first fault. */
const MAX_FULLY_CHECKED_PARTS = 10_000;
const MAX_ISSUES = 20;
const MAX_ISSUE_TEXT = 200;
const MAX_PATH_SEGMENTS = 16;
const MAX_SEGMENT_TEXT = 48;
const MAX_ISSUES_JSON = 4000;

/** The input as it arrived, in a frozen copy that the caller cannot reach. */
export class RawInput {
  readonly value: unknown;
  /** Whether freezing protects all of it. */
  readonly isImmutable: boolean;
  readonly isVast: boolean;

  constructor(input: unknown) {
    const copier = new Copier(FROZEN_DATA);
    this.value = copier.copy(input);
    this.isImmutable = !copier.holdsMutable;
    this.isVast = copier.parts > MAX_FULLY_CHECKED_PARTS;
  }
}

/** What an adapter passes for arguments that validation would misread. The call fails as `INPUT_INVALID`. */
export class RefusedInput {
  constructor(readonly message: string) {}
}

/** Takes the input out of the caller's reach. A refusal is returned, to be thrown once the caller is admitted. */
export function takeInput(input: unknown, limits: SizeLimits): RawInput | CapabilityError {
  try {
    if (input instanceof RefusedInput) return invalid([{ message: input.message }]);
    assertWithinLimits(input, limits);
    return new RawInput(input);
  } catch (cause) {
    const message = cause instanceof InputTooLargeError ? cause.message : "The input cannot be read.";
    const details = { issues: [{ path: [], message }] };
    return failure("INPUT_INVALID", "validation", { publicMessage: message, details, cause });
  }
}

/** The validated input. `value` is what runs; `view` is the read-only copy that policies and limits are shown. */
export class CheckedInput {
  readonly value: unknown;
  readonly view: unknown;
  private readonly viewFingerprint: string | undefined;

  constructor(
    readonly raw: RawInput,
    parsed: unknown,
  ) {
    const copier = new Copier(FROZEN_PARSED);
    this.value = copier.copy(parsed);
    this.view = copier.holdsMutable ? copier.copy(this.value) : this.value;
    this.viewFingerprint = copier.holdsMutable ? fingerprint(this.view) : undefined;
  }

  /** Whether someone changed a part of the view that freezing does not protect. */
  wasAltered(): boolean {
    return this.viewFingerprint !== undefined && this.viewFingerprint !== fingerprint(this.view);
  }
}

function toPublicIssue({ message, path = [] }: StandardSchemaV1.Issue) {
  const keys = Array.from(path, (segment) => (typeof segment === "object" ? segment.key : segment));
  return {
    path: keys
      .slice(0, MAX_PATH_SEGMENTS)
      .map((key) => (typeof key === "number" ? key : clip(String(key), MAX_SEGMENT_TEXT))),
    message: clip(String(message), MAX_ISSUE_TEXT),
  };
}

function invalid(all: readonly StandardSchemaV1.Issue[]): CapabilityError {
  const issues = Array.from({ length: Math.min(all.length, MAX_ISSUES) }, (_, i) =>
    toPublicIssue(all[i] as StandardSchemaV1.Issue),
  );
  while (issues.length > 1 && JSON.stringify(issues).length > MAX_ISSUES_JSON) issues.pop();
  const omitted = all.length - issues.length;
  return failure("INPUT_INVALID", "validation", { details: omitted > 0 ? { issues, omitted } : { issues } });
}

const schemaBroke = (cause: unknown) => failure("INTERNAL_ERROR", "validation", { cause });

function parsedValue(result: StandardSchemaV1.Result<unknown>): unknown {
  if (result.issues) throw invalid(result.issues);
  return result.value;
}

export function checkInput(call: Call, { inputSchema }: Governed, raw: RawInput): MaybePromise<CheckedInput> {
  if (!inputSchema) return new CheckedInput(raw, raw.value);
  let result: MaybePromise<StandardSchemaV1.Result<unknown>>;
  try {
    result = validatorOf(inputSchema)(raw.value, raw.isVast);
  } catch (cause) {
    throw schemaBroke(cause);
  }
  if (!isThenable(result)) return new CheckedInput(raw, parsedValue(result));
  const checking = result.then(
    (settled) => new CheckedInput(raw, parsedValue(settled)),
    (cause) => Promise.reject(schemaBroke(cause)),
  );
  return call.wait("validation", checking, () => failure("TIMEOUT", "validation", { retryable: true }));
}
