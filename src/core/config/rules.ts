import { nearestName } from "./nearest.js";

/** Thrown at start-up, with everything that is wrong. */
export class ConfigurationError extends Error {
  override readonly name = "ConfigurationError";

  constructor(
    subject: string,
    readonly problems: readonly string[],
  ) {
    super(`Invalid ${subject}:\n${problems.map((problem) => `  - ${problem}`).join("\n")}`);
  }
}

/** Lists what is wrong with the setting found at the path `at`. */
export type Rule = (value: unknown, at: string) => string[];

/** Past this, `setTimeout` fires at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;
const MAX_PERIOD_MS = 100 * 365 * 86_400_000;

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function shown(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 80));
  if (typeof value === "function") return "a function";
  if (value instanceof Promise) return "a promise (await it first)";
  if (typeof value === "object" && value !== null) return Array.isArray(value) ? "an array" : "an object";
  return String(value);
}

export const satisfying =
  (test: (value: unknown) => boolean, expected: string): Rule =>
  (value, at) =>
    test(value) ? [] : [`${at || "it"} must be ${expected}, not ${shown(value)}`];

const between = (min: number, max: number) => (value: unknown) =>
  typeof value === "number" && value >= min && value <= max;

export const anything: Rule = () => [];
export const boolean = satisfying((value) => typeof value === "boolean", "true or false");
export const string = satisfying((value) => typeof value === "string", "a string");
export const stringUpTo = (length: number) =>
  satisfying(
    (value) => typeof value === "string" && value.length <= length,
    `a string of at most ${length} characters`,
  );
export const text = satisfying((value) => typeof value === "string" && value.trim() !== "", "a non-empty string");
export const object = satisfying((value) => isRecord(value) && !(value instanceof Promise), "an object");
export const callback = satisfying((value) => typeof value === "function", "a function");
export const syncCallback = satisfying(
  (value) => typeof value === "function" && value.constructor.name !== "AsyncFunction",
  "a synchronous function",
);
export const abortSignal = satisfying(
  (value) => isRecord(value) && typeof value.aborted === "boolean" && typeof value.addEventListener === "function",
  "an AbortSignal",
);
export const amount = satisfying(between(0, Number.MAX_VALUE), "a finite number, zero or more");
export const timeout = satisfying(between(1, MAX_TIMER_MS), `from 1 to ${MAX_TIMER_MS} ms, which a timer can hold`);
export const delay = satisfying(between(0, MAX_TIMER_MS), `from 0 to ${MAX_TIMER_MS} ms, which a timer can hold`);
/** A length of time that is compared with the clock and never given to a timer. */
export const period = satisfying(between(1, MAX_PERIOD_MS), "a number of milliseconds, from 1 ms to 100 years");

export const integer = (min: number, max = Number.MAX_SAFE_INTEGER) =>
  satisfying(
    (value) => Number.isInteger(value) && between(min, max)(value),
    max === Number.MAX_SAFE_INTEGER ? `a whole number, ${min} or more` : `a whole number from ${min} to ${max}`,
  );

export const withMethods = (...names: string[]) =>
  satisfying(
    (value) => isRecord(value) && names.every((name) => typeof value[name] === "function"),
    `an object with the methods ${names.join(", ")}`,
  );

export function oneOf(names: readonly string[]): Rule {
  const rule = satisfying((value) => names.includes(value as string), `one of ${names.join(", ")}`);
  return (value, at) =>
    rule(value, at).map((problem) =>
      typeof value === "string" ? `${problem}; did you mean "${nearestName(value, names)}"?` : problem,
    );
}

const array = satisfying(Array.isArray, "an array");

export const listOf =
  (item: Rule): Rule =>
  (value, at) =>
    Array.isArray(value) ? [...value].flatMap((entry, index) => item(entry, `${at}[${index}]`)) : array(value, at);

/** An object with only these keys. A key set to `undefined` counts as absent. */
export function shape(fields: Record<string, Rule>, required: readonly string[] = []): Rule {
  const rules = new Map(Object.entries(fields));
  return (value, at) => {
    if (!isRecord(value) || value instanceof Promise) return object(value, at);
    const problems: string[] = [];
    const prefix = at && `${at}.`;
    for (const key in value) {
      const rule = rules.get(key);
      if (!rule) problems.push(`${prefix}${key} is unknown; did you mean "${nearestName(key, [...rules.keys()])}"?`);
      else if (value[key] !== undefined && rule !== anything) problems.push(...rule(value[key], prefix + key));
    }
    for (const key of required) if (value[key] === undefined) problems.push(`${prefix}${key} is required`);
    return problems;
  };
}

export function assertValid(subject: string, value: unknown, rule: Rule): void {
  const problems = rule(value, "");
  if (problems.length > 0) throw new ConfigurationError(subject, problems);
}
