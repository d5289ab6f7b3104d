import { type Capability, ConfigurationError, type JsonSchema } from "../../core/index.js";
import { inputJsonSchema, isWrite, NATIVE_KEYWORD, RefusedInput } from "../../core/internal.js";
import { FormBuilder } from "./forms/builder.js";
import { type Form, Reading } from "./forms/form.js";
import { isEmpty, isRecord, type Node } from "./forms/nodes.js";
import { isDictionary, objectForm } from "./forms/objects.js";
import { PLAIN, PROFILES, type SchemaProfile } from "./forms/profiles.js";
import { takingJsonText } from "./forms/scalars.js";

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
  read(args: unknown, reading?: Reading): unknown;
  /** The path of a part of the capability's input, as the model knows it. */
  pathOf?(path: readonly unknown[]): unknown[];
  /** What to add to the issues that validation found in these arguments. */
  advise?(args: unknown, issues: string): string;
}

/** A schema says only that it expected a date and got a string, which is all that a model can send. */
const DATE_FORM = " Write a date in ISO 8601: a day, or a time that ends in Z or an offset.";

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

function readWith(form: Form, args: unknown, reading = new Reading()): unknown {
  try {
    return form.read(args, reading);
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
  const builder = new FormBuilder(source, profile, !isWrite(capability.meta));
  let input: ReturnType<typeof rootOf>;
  try {
    input = rootOf(capability, source, builder);
  } catch (error) {
    throw refuse([`its input cannot be described to a model: ${(error as Error).message}`]);
  }
  const problems = "problems" in profile ? (profile.problems?.(input.schema) ?? []) : [];
  if (problems.length > 0)
    throw refuse(problems.map((problem) => `its input is too large for ${profileName}: ${problem}`));
  const { schema, read, isWrapped } = input;
  const takesDates = JSON.stringify(source).includes(`"${NATIVE_KEYWORD}":"date"`);
  return {
    schema,
    read(args, reading = new Reading()) {
      const meant = read(args, reading);
      return reading.hasCoercedNull ? new RefusedInput("Expected a value, received null") : meant;
    },
    pathOf: (path) => [...(isWrapped ? ["input"] : []), ...path.map((key) => builder.names.get(key as string) ?? key)],
    advise(args, issues) {
      const reading = new Reading();
      if (!builder.dropsNulls) read(args, reading);
      const nulls = [...reading.nulls].join(", ");
      const leaveOut = nulls && ` These fields cannot be null: ${nulls}. To give no value, leave the field out.`;
      return leaveOut + (takesDates && /\bdate\b/i.test(issues) ? DATE_FORM : "");
    },
  };
}

function rootOf(capability: Capability, source: Node, builder: FormBuilder): ToolInput & { isWrapped: boolean } {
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
    return {
      schema: schemaOf(form),
      isWrapped: false,
      read: (args, reading) => readWith(form, args ?? {}, reading),
    };
  }
  const required = isOptional(capability, node) ? [] : ["input"];
  const wrapper = { ...NO_FIELDS, properties: { input: source }, required };
  const form = takingJsonText(objectForm(wrapper, builder), wrapper);
  return {
    schema: schemaOf(form),
    isWrapped: true,
    read(args, reading) {
      const fields = readWith(form, args ?? {}, reading);
      // Other fields go on to validation, which says what is wrong, and are never dropped in silence.
      return isRecord(fields) && Object.keys(fields).every((key) => key === "input") ? fields.input : args;
    },
  };
}
