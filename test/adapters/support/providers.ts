// What each provider accepts, written from its published rules and apart from the code under test.
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";

const ajv = addFormats(new Ajv2020({ strict: false }));

/** To Gemini, `nullable` allows null whatever else a schema says, its `enum` included. */
const spellOutNull = (_key, node) =>
  node?.nullable === true ? { anyOf: [{ ...node, nullable: false }, { type: "null" }] } : node;
export const validatorOf = (schema) => ajv.compile(JSON.parse(JSON.stringify(schema), spellOutNull));

const OPENAI =
  "type description properties required additionalProperties items enum anyOf $ref $defs pattern format multipleOf minimum maximum exclusiveMinimum exclusiveMaximum minItems maxItems";
const GEMINI =
  "type format title description nullable enum maxItems minItems properties required minProperties maxProperties minLength maxLength pattern example anyOf propertyOrdering default items minimum maximum";

const RULES = {
  "openai-strict": (node) => ({
    "a known keyword": Object.keys(node).every((key) => OPENAI.split(" ").includes(key)),
    "a type": node.type || node.anyOf || node.$ref,
    "a pattern that its engine compiles": !/\\p\{|\(\?[=!<]|\\[1-9]/i.test(node.pattern ?? ""),
    "no quote or line break in an enum": !(node.enum ?? []).some((value) => /["\n]/.test(value)),
    "a lone $ref": !node.$ref || Object.keys(node).length === 1,
    "a known format": /^(undefined|date-time|time|date|duration|email|hostname|ipv4|ipv6|uuid)$/.test(node.format),
    "a closed object": node.type !== "object" || node.additionalProperties === false,
    "every field required": node.type !== "object" || `${node.required}` === `${Object.keys(node.properties)}`,
    "typed items": node.type !== "array" || typeof node.items === "object",
  }),
  gemini: (node, isRoot) => ({
    "a known keyword": Object.keys(node).every((key) => GEMINI.split(" ").includes(key)),
    "one type, or a lone anyOf": node.anyOf ? Object.keys(node).length === 1 : typeof node.type === "string",
    "an enum of strings": !node.enum || node.enum.every((value) => typeof value === "string" && value !== ""),
    "names of letters and digits": Object.keys(node.properties ?? {}).every((key) => /^[a-z_]\w{0,63}$/i.test(key)),
    "a known format": /^(undefined|date-time)$/.test(node.format),
    "an object with fields": isRoot || node.type !== "object" || Object.keys(node.properties).length > 0,
    "required fields that exist": (node.required ?? []).every((key) => key in node.properties),
    "typed items": node.type !== "array" || typeof node.items === "object",
  }),
};

const everywhere = (node) => ({
  "names that Anthropic takes": Object.keys(node.properties ?? {}).every((key) => /^[\w.-]{1,64}$/.test(key)),
  "a schema for items": node.type !== "array" || typeof node.items === "object",
});

/** The rules that a tool's schema breaks. */
export function breaches(root, profile) {
  const visit = (node) => [
    ...Object.entries({ ...everywhere(node), ...RULES[profile]?.(node, node === root) }).flatMap(([rule, holds]) =>
      holds ? [] : `${rule}: ${JSON.stringify(node)}`,
    ),
    ...[
      node.items || [],
      node.prefixItems ?? [],
      node.anyOf ?? [],
      Object.values(node.properties ?? {}),
      Object.values(node.$defs ?? {}),
    ]
      .flat()
      .flatMap(visit),
  ];
  const isObject = root.type === "object" && root.properties && !root.anyOf && !root.oneOf && !root.allOf && !root.$ref;
  return [
    ...(isObject ? [] : ["an object root"]),
    ...(ajv.validateSchema(root) ? [] : ["valid JSON Schema"]),
    ...visit(root),
  ];
}
