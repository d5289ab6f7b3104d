import type { Node } from "./nodes.js";

/** What one reading of a model's arguments has learnt: for each union, the branch that each object took. */
export type Choices = Map<Form, Map<unknown, Form | undefined>>;

/** How one schema looks to a model, and the way back from what the model sends. */
export interface Form {
  schema: Node;
  /** Whether a value has this shape. It only picks the branch of a union; the runtime validates. */
  fits(value: unknown, choices: Choices): boolean;
  /** The value meant. What does not fit is passed on as it is, for validation to refuse. */
  read(value: unknown, choices: Choices): unknown;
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
  /** Rewrites the keywords of one schema, whose children are already done. */
  finish(schema: Node): Node;
  /** What the provider would refuse in a whole tool schema. */
  problems?(schema: Node): string[];
}

/** What the builder of one kind of form needs for its parts. */
export interface Builder {
  readonly profile: Profile;
  formOf(node: Node): Form;
  simplify(node: Node): Node;
}
