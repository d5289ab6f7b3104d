import { randomUUID } from "node:crypto";
import { toJsonSchema, toStandardJsonSchema } from "@valibot/to-json-schema";
import { scope, type } from "arktype";
import { registerSchemaConverter } from "orpc-agent";
import { toTools } from "orpc-agent/tools";
import * as v from "valibot";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import * as mini from "zod/mini";
import * as z3 from "zod/v3";
import { alice, capability } from "./support/office.mjs";
import { breaches, validatorOf } from "./support/providers.js";
import { runtimeOf, toolFor } from "./support/tool.js";

const ISO = "2027-03-14T09:26:53.000Z";
const DAY = new Date(ISO);
const valibot = toStandardJsonSchema;

const ZodTree = z.object({
  at: z.date(),
  get kids() {
    return z.array(ZodTree);
  },
});
const ValibotTree = v.object({ at: v.date(), kids: v.array(v.lazy(() => ValibotTree)) });
const ArkTree = scope({ tree: { at: "Date", kids: "tree[]" } }).export().tree;
const Shape = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("text"), at: z.string() }),
  z.object({ kind: z.literal("day"), at: z.date() }),
]);
const NATIVES = [
  { at: ISO, big: "9007199254740993", set: ["a"], bytes: "AQI=" },
  { at: DAY, big: 9007199254740993n, set: new Set(["a"]), bytes: Uint8Array.of(1, 2) },
];

describe.each([undefined, "openai-strict", "gemini"])("under the profile %s", (profile) => {
  const isPlain = profile === undefined;
  const leaf = { at: ISO, kids: [] };
  const tree = [
    { at: ISO, kids: [profile === "gemini" ? JSON.stringify(leaf) : leaf] },
    { at: DAY, kids: [{ at: DAY, kids: [] }] },
  ];
  const Bytes = z.instanceof(Uint8Array);

  test.each([
    ["no input", undefined, {}, undefined],
    ["void", z.void(), {}, undefined],
    ["ArkType's undefined", type("undefined"), {}, undefined],
    ["Valibot's void", valibot(v.void()), {}, undefined],
    ["an empty object", z.object({}), {}, {}],
    ["a string", z.string(), { input: "a" }, "a"],
    ["null", z.null(), { input: null }, null],
    ["an optional string", z.string().optional(), profile === "openai-strict" ? { input: null } : {}, undefined],
    ["an array", z.array(z.date()), { input: [ISO] }, [DAY]],
    ["a date", z.date(), { input: "2027-03-14T10:26:53+01:00" }, DAY],
    ["a coerced date", z.coerce.date(), { input: ISO }, DAY],
    ["an ISO string", z.iso.datetime(), { input: ISO }, ISO],
    [
      "a codec",
      z.codec(z.iso.datetime(), z.date(), { decode: (text) => new Date(text), encode: String }),
      { input: ISO },
      DAY,
    ],
    ["a union's date", Shape, { input: { kind: "day", at: ISO } }, { kind: "day", at: DAY }],
    ["a union's text", Shape, { input: { kind: "text", at: ISO } }, { kind: "text", at: ISO }],
    ["a date or a word", z.union([z.date(), z.literal("now")]), { input: "now" }, "now"],
    [
      "an intersection",
      z.object({ id: z.int() }).and(Shape),
      { input: { id: 1, kind: "day", at: ISO } },
      { id: 1, kind: "day", at: DAY },
    ],
    ["a named object", z.object({ at: z.date() }).meta({ id: `Named${profile}` }), { at: ISO }, { at: DAY }],
    ["a field named input", z.object({ input: z.string() }), { input: "a" }, { input: "a" }],
    ["a BigInt literal", z.literal(3n), { input: "3" }, 3n],
    ["a URL", z.instanceof(URL), { input: "https://example.com/" }, new URL("https://example.com/")],
    ["a Buffer", z.instanceof(Buffer), { input: "AQI=" }, Buffer.of(1, 2)],
    [
      "a map",
      z.map(z.int(), z.date()),
      { input: [isPlain ? [1, ISO] : { item0: 1, item1: ISO }] },
      new Map([[1, DAY]]),
    ],
    [
      "a record",
      z.record(z.string(), z.date()),
      isPlain ? { a: ISO } : { input: [{ key: "a", value: ISO }] },
      { a: DAY },
    ],
    ["anything", z.object({ any: z.unknown() }), { any: isPlain ? [1] : "[1]" }, { any: [1] }],
    ["Zod's natives", z.object({ at: z.date(), big: z.bigint(), set: z.set(z.string()), bytes: Bytes }), ...NATIVES],
    [
      "Valibot's natives",
      valibot(v.object({ at: v.date(), big: v.bigint(), set: v.set(v.string()), bytes: v.instance(Uint8Array) })),
      { ...NATIVES[0], set: [isPlain ? "a" : '"a"'] },
      NATIVES[1],
    ],
    [
      "ArkType's natives",
      type({ at: "Date", big: "bigint", set: "Set", bytes: "TypedArray.Uint8" }),
      { ...NATIVES[0], set: [isPlain ? "a" : '"a"'] },
      NATIVES[1],
    ],
    [
      "ArkType's morph and check",
      type({ n: "string.numeric.parse", odd: type("number").narrow((n) => n % 2 === 1) }),
      { n: "2", odd: 3 },
      { n: 2, odd: 3 },
    ],
    ["Valibot's transform", valibot(v.pipe(v.string(), v.trim(), v.transform(Number), v.number())), { input: " 2" }, 2],
    ["Zod's recursion", ZodTree, ...tree],
    ["Valibot's recursion", valibot(ValibotTree), { at: ISO, kids: [tree[0]] }, { at: DAY, kids: [tree[1]] }],
    ["ArkType's recursion", ArkTree, ...tree],
    ["recursion below the root", z.array(ZodTree), { input: [tree[0]] }, [tree[1]]],
  ])("%s has an object root, and can be called", async (_, schema, args, meant) => {
    const { inputSchema, received } = await toolFor(schema, profile);
    expect(breaches(inputSchema, profile)).toEqual([]);
    expect(validatorOf(inputSchema)(args), JSON.stringify(inputSchema)).toBe(true);
    expect(await received(args)).toStrictEqual(meant);
  });

  test("formats, bounds and any JSON keep to the provider's rules", async () => {
    const schema = z.object({
      email: z.email(),
      url: z.url().describe("A link."),
      size: z.literal([1, 2, "max", null]),
      ratio: z.number().gt(0).lt(1).multipleOf(0.25).default(0.5),
      tags: z.array(z.string().min(1).max(9)).nonempty().nullish(),
      json: z.json(),
      none: z.tuple([]),
      tree: ZodTree.describe("A tree.").optional(),
    });
    expect(breaches((await toolFor(schema, profile)).inputSchema, profile)).toEqual([]);
  });

  test("input nested past any limit is refused, and unions in unions take linear time", async () => {
    const Nest = z.union([
      z.object({
        get in() {
          return Nest;
        },
      }),
      z.object({ at: z.date() }),
    ]);
    const { execute } = await toolFor(Nest, profile);
    for (const depth of [200, 100_000]) {
      const input = JSON.parse(`${'{"in":'.repeat(depth)}1${"}".repeat(depth)}`);
      expect((await execute({ input })).error.message).toMatch(/nested more than 64/);
    }
  });
});

test("openai-strict: an optional field is required and nullable, and null maps back to absent", async () => {
  const schema = z.object({
    note: z.string().optional(),
    size: z.number().default(3),
    due: z.date().nullish(),
    owner: z.string().nullable(),
  });
  const { inputSchema, received } = await toolFor(schema, "openai-strict");
  expect(inputSchema.required).toEqual(["note", "size", "due", "owner"]);
  expect(inputSchema.properties.note).toEqual({ anyOf: [{ type: "string" }, { type: "null" }] });
  const blank = { note: null, size: null, due: null, owner: null };
  expect(await received(blank)).toStrictEqual({ size: 3, owner: null });
  expect((await received({ ...blank, due: { value: null } })).due).toBe(null);
  expect((await received({ ...blank, due: { value: ISO } })).due).toEqual(DAY);
});

test("openai-strict: a schema past OpenAI's limits fails at start-up", async () => {
  const deep = Array.from({ length: 11 }).reduce((inner) => z.object({ inner }), z.string());
  await expect(toolFor(deep, "openai-strict")).rejects.toThrow(/probe: .*11 levels of nesting/);
  await expect(toolFor(z.enum(Array.from({ length: 1001 }, (_, n) => `v${n}`)), "openai-strict")).rejects.toThrow(
    /1001 enum values/,
  );
});

test("gemini: bounds are inclusive, and what it cannot say goes into the description", async () => {
  const schema = z.object({
    n: z.number().int().positive(),
    price: z.number().positive(),
    size: z.literal([1, 2]),
    name: z.string().nullable(),
  });
  expect((await toolFor(schema, "gemini")).inputSchema.properties).toEqual({
    n: { type: "integer", minimum: 1, maximum: Number.MAX_SAFE_INTEGER },
    price: { type: "number", minimum: 0, description: "(exclusiveMinimum: 0)" },
    size: { type: "number", description: "(enum: [1,2])" },
    name: { type: "string", nullable: true },
  });
});

test.each(["2027-02-30", "2027-03-14T09:00:00", "March 14", "1", 0, null])(
  "%j is not taken for a date",
  async (input) => {
    const { error } = await (await toolFor(z.date())).execute({ input });
    expect(error).toMatchObject({ code: "INPUT_INVALID", details: { issues: [{ path: ["input"] }] } });
  },
);

test.each([
  [z.bigint(), 2 ** 53],
  [z.bigint(), ""],
  [z.instanceof(Uint8Array), "not base64!"],
])("a value that would lose something is refused (%#)", async (schema, input) => {
  await expect((await toolFor(schema)).received({ input })).rejects.toThrow("INPUT_INVALID");
});

test("one bad field does not make the good dates beside it look bad", async () => {
  const { error } = await (await toolFor(z.object({ at: z.date().nullable(), n: z.number() }))).execute({
    at: ISO,
    n: "1",
  });
  expect(error.details.issues.map(({ path }) => path)).toEqual([["n"]]);
});

test("a procedure with no input schema gets none of the model's arguments, and stray fields are not dropped", async () => {
  expect(await (await toolFor(undefined)).received({ admin: true })).toBeUndefined();
  await expect((await toolFor(z.string().optional())).received({ text: "a" })).rejects.toThrow("INPUT_INVALID");
});

test("a generated default is not shown, and a fixed one is", async () => {
  const { inputSchema } = await toolFor(
    z.object({
      id: z.string().default(() => randomUUID()),
      at: z.number().default(() => Date.now()),
      default: z.number().default(3),
    }),
  );
  expect(inputSchema.properties).toEqual({
    id: { type: "string" },
    at: { type: "number" },
    default: { type: "number", default: 3 },
  });
});

test("every input with no JSON form is listed at start-up, and matters only to models", async () => {
  const taking = (schema, expose = { aiSdk: true, direct: true }) =>
    capability({ expose })
      .input(schema)
      .handler(() => {});
  const runtime = runtimeOf({
    old: taking(z3.string()),
    bare: taking(v.string()),
    upload: taking(z.object({ file: z.file() })),
    fine: taking(z.string()),
    internal: taking(z.symbol(), { direct: true }),
  });
  expect((await toTools(runtime, alice).catch((error) => error)).problems).toEqual([
    expect.stringMatching(/^old: .*registerSchemaConverter\("zod"/),
    expect.stringMatching(/^bare: .*toStandardJsonSchema/),
    expect.stringMatching(/^upload: .*JSON cannot carry a file/),
  ]);
  expect((await runtime.describe("direct", alice)).map(({ inputSchema }) => inputSchema.type)).toEqual([
    undefined,
    undefined,
    undefined,
    "string",
    undefined,
  ]);
  await expect(runtime.describe("aiSdk", alice)).rejects.toThrow(/old: /);
});

test("a registered converter serves the schemas that lack Standard JSON Schema", async () => {
  registerSchemaConverter("valibot", (schema) => toJsonSchema(schema));
  registerSchemaConverter("zod", (schema) => z.toJSONSchema(schema, { io: "input", target: "draft-7" }));
  for (const schema of [v.tuple([v.string(), v.number()]), mini.tuple([mini.string(), mini.number()])]) {
    expect(await (await toolFor(schema, "gemini")).received({ input: { item0: "a", item1: 1 } })).toEqual(["a", 1]);
  }
  expect(await (await toolFor(z.date())).received({ input: ISO })).toEqual(DAY);
});

test("a converter that gives a Standard JSON Schema keeps dates, and leaves an optional file out", async () => {
  registerSchemaConverter("valibot", toStandardJsonSchema);
  const tool = await toolFor(v.object({ at: v.date(), receipt: v.optional(v.file()) }));
  expect(Object.keys(tool.inputSchema.properties)).toEqual(["at"]);
  expect(await tool.received({ at: ISO })).toEqual({ at: DAY });
});

test("wrapped arguments that are sent as JSON text are read, and not taken for the input", async () => {
  expect(await (await toolFor(z.string())).received('{"input":"a"}')).toBe("a");
  expect(await (await toolFor(z.array(z.number()))).received('{"input":[1]}')).toEqual([1]);
});

test("text that is looked for from a position may come after a line break", async () => {
  const { inputSchema } = await toolFor(z.object({ text: z.string().includes("x", { position: 1 }) }));
  expect(validatorOf(inputSchema)({ text: "\nx" })).toBe(true);
});

test("a pattern keeps its flags behind a converter", async () => {
  registerSchemaConverter("valibot", (schema) => toJsonSchema(schema, { errorMode: "ignore" }));
  const rows = {
    type: "array",
    items: { type: "object", properties: { code: { type: "string", pattern: "^[a-z]+$" } } },
  };
  const convertOld = () => ({ type: "object", properties: { rows } });
  registerSchemaConverter("zod", (schema) => ("_zod" in schema ? z.toJSONSchema(schema) : convertOld()));
  const code = /^[a-z]+$/i;
  for (const schema of [
    v.object({ rows: v.array(v.object({ code: v.pipe(v.string(), v.regex(code)) })) }),
    mini.object({ rows: mini.array(mini.object({ code: mini.string().check(mini.regex(code)) })) }),
    z3.object({ rows: z3.array(z3.object({ code: z3.string().regex(code) })) }),
  ]) {
    const { inputSchema } = await toolFor(schema);
    expect(inputSchema.properties.rows.items.properties.code).toEqual({
      type: "string",
      description: "Must match /^[a-z]+$/i.",
    });
  }
});
