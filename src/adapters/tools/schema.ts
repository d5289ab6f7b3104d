import {
  type Capability,
  ConfigurationError,
  inputJsonSchema,
  type JsonSchema,
  NATIVE_KEYWORD,
} from "../../core/index.js";
import { FormBuilder } from "./forms/builder.js";
import type { Form } from "./forms/form.js";
import { isEmpty, isRecord, type Node } from "./forms/nodes.js";
import { isDictionary, objectForm } from "./forms/objects.js";
import { PLAIN, PROFILES, type SchemaProfile } from "./forms/profiles.js";

/** JSON Schema whose root is an object, as every provider demands. */
export interface ToolInputSchema {
  type: "object";
  properties: Record<string, JsonSchema>;
  required?: string[];
  [keyword: string]: unknown;
}

/** What a tool takes, and the way from a model's arguments to the capability's input. */
export interface ToolInput {
  schema: ToolInputSchema;
  /** Whether the input travels as the field `input`. */
  isWrapped: boolean;
  /** Whether some of its text is read as dates. */
  takesDates?: boolean;
  read(args: unknown): unknown;
}

const NO_FIELDS: Node = { type: "object", properties: {}, additionalProperties: false };

/** JSON Schema does not say whether a whole input may be left out, so the schema itself is asked. */
function isOptional({ inputSchema }: Capability, node: Node): boolean {
  if ("default" in node) return true;
  try {
    const result = inputSchema?.["~standard"].validate(undefined);
    if (result && "then" in result) result.then(undefined, () => {});
    else return !result?.issues && result?.value === undefined;
  } catch {
    // A transform that expects a value has said the same as an issue would.
  }
  return false;
}

/** An object with required fields, yet optional as a whole. As the root it could never be left out. */
const isOptionalObject = (capability: Capability, node: Node): boolean =>
  // Asking a Zod pipe would run the application's own code.
  !!node.required?.length && Object(capability.inputSchema).type !== "pipe" && isOptional(capability, node);

function readWith(form: Form, args: unknown): unknown {
  try {
    return form.read(args, new Map());
  } catch {
    // Nested deeply enough to overflow the stack: the runtime refuses it, and says why.
    return args;
  }
}

export function toolInput(capability: Capability, profileName: SchemaProfile | undefined): ToolInput {
  const source: Node = inputJsonSchema(capability);
  const profile = profileName ? PROFILES[profileName] : PLAIN;
  const refuse = (problems: string[]) =>
    new ConfigurationError(
      "capability",
      problems.map((problem) => `${capability.id}: ${problem}`),
    );
  let input: ToolInput;
  try {
    input = rootOf(capability, source, new FormBuilder(source, profile));
  } catch (error) {
    throw refuse([`its input cannot be described to a model: ${(error as Error).message}`]);
  }
  const problems = "problems" in profile ? (profile.problems?.(input.schema) ?? []) : [];
  if (problems.length > 0)
    throw refuse(problems.map((problem) => `its input is too large for ${profileName}: ${problem}`));
  return { ...input, takesDates: JSON.stringify(source).includes(`"${NATIVE_KEYWORD}":"date"`) };
}

function rootOf(capability: Capability, source: Node, builder: FormBuilder): ToolInput {
  const node = builder.simplify(source);
  const schemaOf = (form: Form) => builder.withDefinitions(form.schema) as ToolInputSchema;
  if (!capability.inputSchema || isEmpty(node)) {
    return { schema: schemaOf(objectForm(NO_FIELDS, builder)), isWrapped: false, read: () => undefined };
  }
  if (
    node.type === "object" &&
    !isOptionalObject(capability, node) &&
    (builder.profile.isOpen || !isDictionary(node))
  ) {
    const form = builder.rootForm();
    const isVerbatim = builder.profile.isOpen && !JSON.stringify(source).includes(NATIVE_KEYWORD);
    return {
      schema: schemaOf(form),
      isWrapped: false,
      read: (args) => (isVerbatim ? (args ?? {}) : readWith(form, args ?? {})),
    };
  }
  const required = isOptional(capability, node) ? [] : ["input"];
  const form = objectForm({ ...NO_FIELDS, properties: { input: source }, required }, builder);
  return {
    schema: schemaOf(form),
    isWrapped: true,
    read(args) {
      const fields = readWith(form, args ?? {});
      // Other fields go on to validation, which says what is wrong, and are never dropped in silence.
      return isRecord(fields) && Object.keys(fields).every((key) => key === "input") ? fields.input : args;
    },
  };
}
