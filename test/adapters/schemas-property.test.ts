import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import fc from "fast-check";
import * as v from "valibot";
import { expect, test } from "vitest";
import { z } from "zod";
import { breaches, validatorOf } from "./support/providers.js";
import { toolFor } from "./support/tool.js";

// A spec is one schema in each library that can write it, and `pairs(profile)`: what a model sends, and what it means.
const same = (values) => () => values.map((value) => [value, value]);
const sent = (values, write) => () => values.map((value) => [write(value), value]);
const dates = fc.date({ min: new Date(0), max: new Date("2999-01-01"), noInvalidDate: true });
const json = fc.oneof(fc.constant(null), fc.string(), fc.integer(), fc.array(fc.boolean()));

const leaves = fc.constantFrom(
  {
    zod: z.string(),
    valibot: v.string(),
    ark: type("string"),
    pairs: same(
      fc.oneof(
        fc.string(),
        dates.map((date) => date.toISOString()),
      ),
    ),
  },
  {
    zod: z.int().positive(),
    valibot: v.pipe(v.number(), v.integer(), v.gtValue(0)),
    ark: type("number.integer > 0"),
    pairs: same(fc.integer({ min: 1 })),
  },
  { zod: z.boolean(), valibot: v.boolean(), ark: type("boolean"), pairs: same(fc.boolean()) },
  {
    zod: z.enum(["a", "b"]),
    valibot: v.picklist(["a", "b"]),
    ark: type("'a' | 'b'"),
    pairs: same(fc.constantFrom("a", "b")),
  },
  { zod: z.date(), valibot: v.date(), ark: type("Date"), pairs: sent(dates, (date) => date.toISOString()) },
  { zod: z.bigint(), valibot: v.bigint(), ark: type("bigint"), pairs: sent(fc.bigInt(), String) },
  {
    zod: z.unknown(),
    valibot: v.unknown(),
    ark: type("unknown"),
    isAny: true,
    pairs: (profile) => json.map((value) => [profile ? JSON.stringify(value) : value, value]),
  },
);

/** Builds a spec from others. `builders` gives each library's way, and `pairs` gets the parts' own. */
function compose(parts, builders, pairs, traits = {}) {
  const usable = Object.entries(builders).filter(([library]) => parts.every((part) => part[library]));
  const schemas = usable.map(([library, build]) => [library, build(...parts.map((part) => part[library]))]);
  return {
    ...Object.fromEntries(schemas),
    ...traits,
    [fc.toStringMethod]: () => "the schema below",
    pairs: (profile) => pairs(profile, ...parts.map((part) => part.pairs(profile))),
  };
}

const unzip = (pairs) => [pairs.map(([wire]) => wire), pairs.map(([, meant]) => meant)];
const several = (item) => fc.array(item, { maxLength: 3 }).map(unzip);
const tagged = (tag, item) => item.map((pair) => pair.map((value) => ({ tag, value })));

const array = (item) =>
  compose([item], { zod: z.array, valibot: v.array, ark: (t) => t.array() }, (_, pairs) => several(pairs));
const set = (item) =>
  compose([item], { zod: z.set }, (_, pairs) => several(pairs).map(([wire, meant]) => [wire, new Set(meant)]));

const nullable = (item) =>
  item.isAny
    ? item
    : compose(
        [item],
        { zod: z.nullable, valibot: v.nullable, ark: (t) => t.or("null") },
        (_, pairs) => fc.oneof(pairs, fc.constant([null, null])),
        { takesNull: true },
      );

const tuple = (parts) =>
  compose(
    parts,
    { zod: (a, b) => z.tuple([a, b]), valibot: (a, b) => v.strictTuple([a, b]), ark: (a, b) => type([a, b]) },
    (profile, a, b) =>
      fc
        .tuple(a, b)
        .map(unzip)
        .map(([wire, meant]) => [profile ? { item0: wire[0], item1: wire[1] } : wire, meant]),
  );

const record = (item) =>
  compose(
    [item],
    {
      zod: (t) => z.record(z.string(), t),
      valibot: (t) => v.record(v.string(), t),
      ark: (t) => type({ "[string]": t }),
    },
    (profile, pairs) =>
      several(pairs).map(([wire, meant]) => {
        const keyed = (values) => Object.fromEntries(values.map((value, index) => [`k${index}`, value]));
        return [profile ? wire.map((value, index) => ({ key: `k${index}`, value })) : keyed(wire), keyed(meant)];
      }),
    { isRecord: true },
  );

const object = (parts) =>
  compose(
    parts,
    {
      zod: (a, b) => z.object({ a, b: b.optional() }),
      valibot: (a, b) => v.object({ a, b: v.optional(b) }),
      ark: (a, b) => type({ a, "b?": b }),
    },
    (profile, first, second) =>
      fc.tuple(first, fc.option(second, { freq: 2 })).map(([a, b]) => {
        const isStrict = profile === "openai-strict";
        if (!b) return [{ a: a[0], ...(isStrict && { b: null }) }, { a: a[1] }];
        return [
          { a: a[0], b: isStrict && parts[1].takesNull ? { value: b[0] } : b[0] },
          { a: a[1], b: b[1] },
        ];
      }),
    { isObject: true },
  );

const variants = (parts) =>
  compose(
    parts,
    {
      zod: (...each) =>
        z.discriminatedUnion(
          "tag",
          each.map((value, n) => z.object({ tag: z.literal(`t${n}`), value })),
        ),
      valibot: (...each) =>
        v.variant(
          "tag",
          each.map((value, n) => v.object({ tag: v.literal(`t${n}`), value })),
        ),
      ark: (a, b) => type({ tag: "'t0'", value: a }).or({ tag: "'t1'", value: b }),
    },
    (_, a, b) => fc.oneof(tagged("t0", a), tagged("t1", b)),
  );

/** Under a profile a record travels as an array, so this is the union that is hardest to read back. */
const listOrRecord = (item) =>
  compose([array(item), record(item)], { zod: (a, b) => z.union([a, b]) }, (profile, list, entries) =>
    fc.oneof(
      list,
      entries.map(([wire, meant]) => [profile ? { entries: wire } : wire, meant]),
    ),
  );

const awkward = fc.constantFrom("", "a", 'say "hi"', "two\nlines", "back\\slash", "1", "é", "null");
const enums = fc.uniqueArray(awkward, { minLength: 1, maxLength: 3 }).map((values) => ({
  zod: z.enum(values),
  valibot: v.picklist(values),
  ark: type.enumerated(...values),
  pairs: same(fc.constantFrom(...values)),
}));

function specs(depth) {
  if (depth === 0) return fc.oneof({ arbitrary: leaves, weight: 4 }, enums);
  const one = specs(depth - 1);
  const two = fc.tuple(one, one);
  return fc.oneof(
    leaves,
    ...[array, set, nullable, record, listOrRecord].map((make) => one.map(make)),
    ...[tuple, object, object, variants].map((make) => two.map(make)),
  );
}

const LIBRARIES = { zod: (schema) => schema, valibot: toStandardJsonSchema, ark: (schema) => schema };

test.each(
  Object.keys(LIBRARIES).flatMap((library) =>
    [undefined, "openai-strict", "gemini"].map((profile) => [library, profile]),
  ),
)(
  "%s, profile %s: what the tool's schema accepts arrives in the handler as the value meant",
  async (library, profile) => {
    const property = fc.asyncProperty(
      specs(3).filter((spec) => spec[library]),
      fc.nat(),
      async (spec, seed) => {
        const { inputSchema, received } = await toolFor(LIBRARIES[library](spec[library]), profile);
        expect(breaches(inputSchema, profile)).toEqual([]);
        const accepts = validatorOf(inputSchema);
        for (const [wire, meant] of fc.sample(spec.pairs(profile), { seed, numRuns: 8 })) {
          const args = spec.isObject || (spec.isRecord && !profile) ? wire : { input: wire };
          const evidence = JSON.stringify({ inputSchema, args });
          expect(accepts(args), evidence).toBe(true);
          expect(await received(args), evidence).toStrictEqual(meant);
        }
      },
    );
    await fc.assert(property, { seed: 20270102, numRuns: 120, endOnFailure: true });
  },
);

const PROFILES = [undefined, "openai-strict", "gemini"];
const cases = Object.keys(LIBRARIES).flatMap((library) => PROFILES.map((profile) => [library, profile]));

const atoms = fc.constantFrom(
  ...String.raw`a B 1 . \d \w \S \s \- \_ \@ \. \/ [a-z] [^a] [\w-.] [a\-z] [\#\S] \p{L} \u00e9 😀 ] { \b`.split(" "),
  ...String.raw`(?:a|.) (\S) (?<n>B) (?=a) (?!..) (a)\1 | ^ $`.split(" "),
);
const regexps = fc
  .tuple(
    fc.array(fc.tuple(atoms, fc.constantFrom("", "", "", "*", "+", "?", "{2}", "{1,3}")), {
      minLength: 1,
      maxLength: 3,
    }),
    fc.constantFrom("", "", "", "u", "i", "s", "m", "iu"),
  )
  .map(([parts, flags]) => {
    try {
      return new RegExp(`^${parts.flat().join("")}$`, flags);
    } catch {
      return undefined;
    }
  })
  .filter(Boolean);
const LETTERS = ["", ..."aAbB1-_@.]{ é\n😀", "p{L}"];
const TEXTS = LETTERS.flatMap((first) => LETTERS.flatMap((second) => [first + second, `${first}a${second}`]));
const MATCHING = { zod: (re) => z.string().regex(re), valibot: (re) => v.pipe(v.string(), v.regex(re)), ark: type };

test.each(cases)("%s, profile %s: a pattern compiles, and takes all that its RegExp does", async (library, profile) => {
  const property = fc.asyncProperty(regexps, async (regexp) => {
    const { inputSchema } = await toolFor(LIBRARIES[library](MATCHING[library](regexp)), profile);
    expect(breaches(inputSchema, profile)).toEqual([]);
    const { pattern, description } = inputSchema.properties.input;
    if (pattern === undefined) return void expect(description).toMatch(/Must match|pattern/);
    const published = new RegExp(pattern, "u");
    expect(TEXTS.filter((text) => regexp.test(text) && !published.test(text))).toEqual([]);
  });
  await fc.assert(property, { seed: 20270102, numRuns: 300, endOnFailure: true });
});

const NAMES = ["page[size]", "page_size", "page size", "$top", "@id", "2fa", "a.b", "a-b", "名前", "住所", ""];
const names = fc.uniqueArray(fc.constantFrom(...NAMES, "x".repeat(70), "x".repeat(71)), { minLength: 1 });
const OBJECTS = {
  zod: (keys) => z.strictObject(Object.fromEntries(keys.map((key, n) => [key, z.literal(`v${n}`)]))),
  valibot: (keys) => v.strictObject(Object.fromEntries(keys.map((key, n) => [key, v.literal(`v${n}`)]))),
  ark: (keys) => type(Object.fromEntries(keys.map((key, n) => [key, `'v${n}'`]))),
};

test.each(cases)("%s, profile %s: any field's name is published safely, and mapped back", async (library, profile) => {
  const property = fc.asyncProperty(names, async (keys) => {
    const { inputSchema, received } = await toolFor(LIBRARIES[library](OBJECTS[library](keys)), profile);
    expect(breaches(inputSchema, profile)).toEqual([]);
    const fields = Object.entries(inputSchema.properties).map(([name, field]) => [name, field.const ?? field.enum[0]]);
    expect(validatorOf(inputSchema)(Object.fromEntries(fields))).toBe(true);
    expect(await received(Object.fromEntries(fields))).toEqual(
      Object.fromEntries(keys.map((key, n) => [key, `v${n}`])),
    );
  });
  await fc.assert(property, { seed: 20270102, numRuns: 30, endOnFailure: true });
});

test.each([
  ["a coerced number", z.coerce.number().int().min(1), [5, "5", " 1e2 "]],
  ["a coerced text", z.coerce.string().max(5).optional(), ["a", 12, true, undefined]],
  ["a coerced date", z.coerce.date().nullable(), ["2027-01-02", "2 Jan 2027", 86_400_000, null]],
  ["a coerced BigInt", z.coerce.bigint(), ["7", 7]],
  ["a catch", z.enum(["asc", "desc"]).catch("asc"), ["desc", "up", 3, null, undefined]],
  ["a preprocess", z.preprocess((text) => String(text).split(","), z.array(z.string())), ["a,b", 4, ["a"]]],
  ["a list of coerced numbers", z.array(z.coerce.number()), [[1, "2"]]],
  ["a fallback", v.fallback(v.picklist(["asc"]), "asc"), ["up", 3]],
  ["Valibot's length", v.pipe(v.string(), v.length(4)), ["abcd", "😀😀", "😀ab"]],
  ["ArkType's length", type("string >= 3"), ["abc", "😀a"]],
])("the schema of %s takes what validation does", async (_, field, values) => {
  const schema = {
    zod: () => z.object({ field }),
    valibot: () => toStandardJsonSchema(v.object({ field })),
    arktype: () => type({ field }),
  }[field["~standard"].vendor]();
  const { inputSchema, received } = await toolFor(schema);
  expect(JSON.stringify(inputSchema)).not.toContain('"x-');
  for (const args of values.map((value) => (value === undefined ? {} : { field: value }))) {
    expect(validatorOf(inputSchema)(args), JSON.stringify([inputSchema, args])).toBe(true);
    expect(await received(args)).toEqual(schema["~standard"].validate(args).value);
  }
  for (const profile of PROFILES) expect(breaches((await toolFor(schema, profile)).inputSchema, profile)).toEqual([]);
});
