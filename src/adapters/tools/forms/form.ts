import type { Node } from "./nodes.js";

/** What one reading of a model's arguments has learnt. */
export class Reading {
  /** For each union, the branch that each object took. */
  readonly choices = new Map<Form, Map<unknown, Form | undefined>>();
  /** The optional fields that were sent as null, and cannot be. */
  readonly nulls = new Set<string>();
  /** Whether validation would coerce one of those to 0, "null" or 1970, and not refuse it. */
  hasCoercedNull = false;
  #lenient: Reading | undefined;

  /** A lenient reading lets a model's usual slips fit: JSON text for an object, and null for a field left out. */
  constructor(readonly isLenient = false) {}

  get lenient(): Reading {
    this.#lenient ??= this.isLenient ? this : new Reading(true);
    return this.#lenient;
  }
}

/** How one schema looks to a model, and the way back from what the model sends. */
export interface Form {
  schema: Node;
  /** Whether a value has this shape. It only picks the branch of a union; the runtime validates. */
  fits(value: unknown, reading: Reading): boolean;
  /** The value meant. What does not fit is passed on as it is, for validation to refuse. */
  read(value: unknown, reading: Reading): unknown;
  /** Set where a profile changes a value's JSON type; it names the new form. */
  recodedAs?: "entries" | "json";
}

/** What a provider's dialect of JSON Schema can say. */
export interface Profile {
  /** Whether it has records, tuples and values of any type. */
  isOpen: boolean;
  hasRefs: boolean;
  /** Whether every object must require all its fields and forbid others. */
  requiresAll: boolean;
  /** Whether an object inside another may have no fields. */
  hasEmptyObjects: boolean;
  /** Matches each character that a field's name may not have where it stands. */
  badInName: RegExp;
  /** Rewrites the keywords of one schema, whose children are already done. */
  finish(schema: Node): Node;
  /** What the provider would refuse in a whole tool schema. */
  problems?(schema: Node): string[];
}

/** What the builder of one kind of form needs for its parts. */
export interface Builder {
  readonly profile: Profile;
  /** Whether null for an optional field can only mean that it was left out. */
  readonly dropsNulls: boolean;
  /** The name under which a model knows a field. */
  nameOf(field: string): string;
  formOf(node: Node): Form;
  simplify(node: Node): Node;
}
