import { NATIVE_KEYWORD, PREPROCESSED_KEYWORD, TOLERATED_KEYWORD } from "../../../core/internal.js";
import type { Profile } from "./form.js";
import { isRecord, type Node, noting, without } from "./nodes.js";

/** Anthropic's rule for names. A client that finds one field breaking it drops the whole tool. */
const BAD_IN_NAME = /[^\w.-]/g;

/** JSON Schema 2020-12, whole. */
export const PLAIN: Profile = {
  isOpen: true,
  hasRefs: true,
  requiresAll: false,
  hasEmptyObjects: true,
  badInName: BAD_IN_NAME,
  finish: (schema) => without(schema, NATIVE_KEYWORD, PREPROCESSED_KEYWORD, TOLERATED_KEYWORD),
};

/** Worth telling a model in words, where its provider has no keyword for them. */
const TELLING = [
  ...["enum", "default", "format", "contentEncoding", "minLength", "maxLength", "uniqueItems", "multipleOf"],
  ...["exclusiveMinimum", "exclusiveMaximum", "pattern"],
];

/** Keeps the keywords that a provider accepts, and moves the telling ones of the rest into the description. */
function keeping(schema: Node, isAccepted: (keyword: string) => boolean): Node {
  const refused = Object.keys(schema).filter((keyword) => !isAccepted(keyword));
  // A format's name says more than the pattern that comes with it.
  const told = refused.filter((keyword) => TELLING.includes(keyword) && !(keyword === "pattern" && schema.format));
  const note = told.map((keyword) => `${keyword}: ${JSON.stringify(schema[keyword])}`).join(", ");
  return noting(without(schema, ...refused), note && `(${note})`);
}

/** Both providers have `enum` in place of `const`. */
function common(given: Node): Node {
  const schema = "const" in given ? { ...without(given, "const"), enum: [given.const] } : given;
  return schema.type === "null" ? without(schema, "enum") : schema;
}

/** Neither provider compiles patterns with JavaScript's engine: look-around, back-references and the like fail. */
const JAVASCRIPT_ONLY = /\(\?(?!:)|\\[1-9kpPc]|\\u(?:\{|[dD][89a-fA-F])|\[\^?\]/;
const isCommonPattern = ({ pattern }: Node) => !JAVASCRIPT_ONLY.test(String(pattern));
const everyValue = ({ enum: values = [] }: Node, isAccepted: (value: string) => boolean) =>
  values.every((value) => typeof value !== "string" || isAccepted(value));

const SHARED = ["type", "description", "properties", "required", "items", "anyOf", "pattern"];
const BOUNDS = ["minimum", "maximum", "minItems", "maxItems"];

const OPENAI_KEYWORDS = [...SHARED, ...BOUNDS, "$ref", "enum", "multipleOf", "exclusiveMinimum", "exclusiveMaximum"];
const OPENAI_FORMATS = ["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"];
/** OpenAI refuses an enum with a value that JSON must escape. */
const needsNoEscape = (value: string) => JSON.stringify(value) === `"${value}"`;

function openAiSchema(given: Node): Node {
  const schema = keeping(common(given), (keyword) => {
    if (keyword === "format") return OPENAI_FORMATS.includes(String(given.format));
    if (keyword === "enum") return everyValue(common(given), needsNoEscape);
    return keyword === "pattern" ? isCommonPattern(given) : OPENAI_KEYWORDS.includes(keyword);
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
    if (keyword === "enum") return given.type === "string" && everyValue(common(given), (value) => value !== "");
    return keyword === "pattern" ? isCommonPattern(given) : GEMINI_KEYWORDS.includes(keyword);
  });
  return schema.anyOf ? geminiUnion(schema) : schema;
}

export const PROFILES = {
  "openai-strict": {
    isOpen: false,
    hasRefs: true,
    requiresAll: true,
    hasEmptyObjects: true,
    badInName: BAD_IN_NAME,
    finish: openAiSchema,
    problems: openAiProblems,
  },
  gemini: {
    isOpen: false,
    hasRefs: false,
    requiresAll: false,
    hasEmptyObjects: false,
    badInName: /\W|^(?=\d)/g,
    finish: geminiSchema,
  },
} satisfies Record<string, Profile>;

export type SchemaProfile = keyof typeof PROFILES;
