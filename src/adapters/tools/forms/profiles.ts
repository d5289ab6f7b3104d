import { NATIVE_KEYWORD } from "../../../core/index.js";
import type { Profile } from "./form.js";
import { isRecord, type Node, noting, without } from "./nodes.js";

/** JSON Schema 2020-12, whole. */
export const PLAIN: Profile = {
  isOpen: true,
  hasRefs: true,
  requiresAll: false,
  hasEmptyObjects: true,
  finish: (schema) => without(schema, NATIVE_KEYWORD),
};

/** Worth telling a model in words, where its provider has no keyword for them. */
const TELLING = [
  ...["enum", "default", "format", "contentEncoding", "minLength", "maxLength", "uniqueItems", "multipleOf"],
  ...["exclusiveMinimum", "exclusiveMaximum"],
];

/** Keeps the keywords that a provider accepts, and moves the telling ones of the rest into the description. */
function keeping(schema: Node, isAccepted: (keyword: string) => boolean): Node {
  const refused = Object.keys(schema).filter((keyword) => !isAccepted(keyword));
  const told = refused.filter((keyword) => TELLING.includes(keyword));
  const note = told.map((keyword) => `${keyword}: ${JSON.stringify(schema[keyword])}`).join(", ");
  return noting(without(schema, ...refused), note && `(${note})`);
}

/** Both providers have `enum` in place of `const`, and want `items` to be a schema. */
function common(given: Node): Node {
  const schema = "const" in given ? { ...without(given, "const"), enum: [given.const] } : given;
  if (schema.type === "null") return without(schema, "enum");
  return schema.items === false ? { ...schema, items: { type: "string" }, maxItems: 0 } : schema;
}

const SHARED = ["type", "description", "properties", "required", "items", "anyOf", "pattern"];
const BOUNDS = ["minimum", "maximum", "minItems", "maxItems"];

const OPENAI_KEYWORDS = [...SHARED, ...BOUNDS, "$ref", "enum", "multipleOf", "exclusiveMinimum", "exclusiveMaximum"];
const OPENAI_FORMATS = ["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"];
/** OpenAI compiles patterns with an engine that has no look-around or back-references. */
const BACKTRACKING = /\(\?<?[=!]|\\[1-9k]/;

function openAiSchema(given: Node): Node {
  const schema = keeping(common(given), (keyword) => {
    if (keyword === "format") return OPENAI_FORMATS.includes(String(given.format));
    return OPENAI_KEYWORDS.includes(keyword) && !(keyword === "pattern" && BACKTRACKING.test(String(given.pattern)));
  });
  // A `$ref` may have no other keyword beside it.
  if (schema.$ref && schema.description) return { description: schema.description, anyOf: [{ $ref: schema.$ref }] };
  return schema.type === "object" ? { required: [], ...schema, additionalProperties: false } : schema;
}

function openAiProblems(root: Node): string[] {
  const sizes = { properties: 0, "levels of nesting": 0, "enum values": 0, "characters of names and enum values": 0 };
  const most = {
    properties: 5000,
    "levels of nesting": 10,
    "enum values": 1000,
    "characters of names and enum values": 120_000,
  };
  const problems: string[] = [];
  function visit(node: Node, above: number): void {
    const depth = above + (node.type === "object" ? 1 : 0);
    const names = Object.keys(node.properties ?? {});
    const values = node.enum ?? [];
    sizes.properties += names.length;
    sizes["levels of nesting"] = Math.max(sizes["levels of nesting"], depth);
    sizes["enum values"] += values.length;
    sizes["characters of names and enum values"] += [...names, ...values].join("").length;
    if (values.length > 250 && values.join("").length > 15_000)
      problems.push("an enum of over 250 values is longer than 15000 characters");
    const children = [...Object.values(node.properties ?? {}), ...(node.anyOf ?? []), node.items];
    for (const child of children) if (isRecord(child)) visit(child, depth);
  }
  for (const node of [root, ...Object.values<Node>(Object(root.$defs))]) visit(node, 0);
  for (const [what, size] of Object.entries(sizes)) {
    const limit = most[what as keyof typeof most];
    if (size > limit) problems.push(`it has ${size} ${what}, and OpenAI takes ${limit}`);
  }
  return problems;
}

const GEMINI_KEYWORDS = [...SHARED, ...BOUNDS, "minLength", "maxLength", "nullable"];

/** Gemini's bounds are inclusive. That is exact for integers; for other numbers the description has the rest. */
function inclusive(schema: Node): Node {
  const { exclusiveMinimum: above, exclusiveMaximum: below, minimum = -Infinity, maximum = Infinity } = schema;
  const isInteger = schema.type === "integer";
  return {
    ...(isInteger ? without(schema, "exclusiveMinimum", "exclusiveMaximum") : schema),
    ...(typeof above === "number" && { minimum: Math.max(Number(minimum), isInteger ? Math.floor(above) + 1 : above) }),
    ...(typeof below === "number" && { maximum: Math.min(Number(maximum), isInteger ? Math.ceil(below) - 1 : below) }),
  };
}

/** Null is a flag on a type, and `anyOf` stands alone, so both the flag and the description go on the branches. */
function geminiUnion({ anyOf = [], description }: Node): Node {
  const all = anyOf.flatMap((branch) => branch.anyOf ?? [branch]);
  const real = all.filter(({ type }) => type !== "null");
  const branches = real.map((branch) =>
    noting(real.length < all.length ? { ...branch, nullable: true } : branch, description),
  );
  return branches.length > 1 ? { anyOf: branches } : (branches[0] ?? { type: "null" });
}

function geminiSchema(given: Node): Node {
  let schema = inclusive(common(given));
  const [only, ...more] = schema.enum ?? [];
  if (typeof only === "number" && more.length === 0)
    schema = { ...without(schema, "enum"), minimum: only, maximum: only };
  schema = keeping(schema, (keyword) => {
    if (keyword === "format") return given.format === "date-time";
    return keyword === "enum" ? given.type === "string" : GEMINI_KEYWORDS.includes(keyword);
  });
  return schema.anyOf ? geminiUnion(schema) : schema;
}

export const PROFILES = {
  "openai-strict": {
    isOpen: false,
    hasRefs: true,
    requiresAll: true,
    hasEmptyObjects: true,
    finish: openAiSchema,
    problems: openAiProblems,
  },
  gemini: { isOpen: false, hasRefs: false, requiresAll: false, hasEmptyObjects: false, finish: geminiSchema },
} satisfies Record<string, Profile>;

export type SchemaProfile = keyof typeof PROFILES;
