// What a model is offered and what it sends, where the two differ from the procedure's own schema.
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import { allow, definePolicy } from "orpc-agent";
import { toTools } from "orpc-agent/tools";
import * as v from "valibot";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { alice, capability } from "./support/office.mjs";
import { breaches, validatorOf } from "./support/providers.js";
import { runtimeOf, toolFor } from "./support/tool.js";

const ISO = "2027-03-14T09:26:53.000Z";
const Address = z.object({ city: z.string(), since: z.date().optional() });
const write = { sideEffect: "write" };
class Money {}

describe.each([undefined, "openai-strict", "gemini"])("under the profile %s", (profile) => {
  const Upload = z.object({ file: z.file() }).meta({ id: `Upload${profile}` });

  test.each([
    ["a file", z.object({ n: z.number(), x: z.file().optional() })],
    ["a file or null", z.object({ n: z.number(), x: z.file().nullish() })],
    ["a list of files", z.object({ n: z.number(), x: z.array(z.file()).default([]) })],
    ["a set of files", z.object({ n: z.number(), x: z.set(z.file()).optional() })],
    ["a record of blobs", z.object({ n: z.number(), x: z.record(z.string(), z.instanceof(Blob)).optional() })],
    ["an object that needs a file", z.object({ n: z.number(), x: Upload.optional(), y: Upload.optional() })],
    ["an instance", z.object({ n: z.number(), x: z.instanceof(Money).optional() })],
    ["Valibot's file", toStandardJsonSchema(v.object({ n: v.number(), x: v.optional(v.file()) }))],
    ["ArkType's file", type({ n: "number", "x?": "File" })],
  ])("an optional field that is %s is left out", async (_, schema) => {
    const { inputSchema, received } = await toolFor(schema, profile);
    expect(Object.keys(inputSchema.properties)).toEqual(["n"]);
    expect(JSON.stringify(inputSchema)).not.toMatch(/binary|x-/);
    expect(await received({ n: 1 })).toMatchObject({ n: 1 });
  });

  test("of a file or its address, the address is offered", async () => {
    const { inputSchema, received } = await toolFor(z.object({ x: z.union([z.file(), z.string()]) }), profile);
    expect(breaches(inputSchema, profile)).toEqual([]);
    expect(await received({ x: "a" })).toEqual({ x: "a" });
  });

  test("renamed fields are mapped back at any depth, and issues use the model's names", async () => {
    const schema = z.object({ "page[size]": z.number(), rows: z.array(z.object({ "$at[]": z.date() })) });
    const { inputSchema, received, execute } = await toolFor(schema, profile);
    expect(inputSchema.required).toEqual(["page_size", "rows"]);
    expect(await received({ page_size: 1, rows: [{ _at: ISO }] })).toEqual({
      "page[size]": 1,
      rows: [{ "$at[]": new Date(ISO) }],
    });
    const { issues } = (await execute({ rows: [{}] })).error.details;
    expect(issues.map(({ path }) => path)).toEqual([["page_size"], ["rows", 0, "_at"]]);
  });

  test.each([
    ["a needless escape", z.string().regex(/^\d{3}-\d{4}$/), "555-0100"],
    ["either case", z.string().regex(/^[a-f]+$/i), "ABC"],
    ["two patterns", z.string().regex(/^a/i).regex(/-b$/), "A-b"],
    ["letters of any script", z.string().regex(/^\p{L}+$/u), "Zoë"],
    ["tidied first", z.string().trim().toLowerCase().max(6).email(), " A@b.co "],
    ["tidied first in Valibot", toStandardJsonSchema(v.pipe(v.string(), v.trim(), v.regex(/^a$/))), " a "],
    ["a decimal step", z.number().multipleOf(0.01), 0.07],
    ["an empty choice", z.enum(["", "a"]), ""],
  ])("a value with %s is published so that it can be sent", async (_, schema, input) => {
    const { inputSchema, received } = await toolFor(schema, profile);
    expect(breaches(inputSchema, profile)).toEqual([]);
    expect(validatorOf(inputSchema)({ input })).toBe(true);
    await received({ input });
  });
});

test("a pattern stays a keyword where it can, and is otherwise given in words", async () => {
  const { inputSchema } = await toolFor(
    z.object({ phone: z.string().regex(/^\d{3}-\d{4}$/), hex: z.string().regex(/^[a-f]+$/i), mail: z.email() }),
  );
  expect(inputSchema.properties).toEqual({
    phone: { type: "string", pattern: "^\\d{3}-\\d{4}$" },
    hex: { type: "string", description: "Must match /^[a-f]+$/i." },
    mail: { type: "string", format: "email", pattern: z.regexes.email.source },
  });
});

test("a tuple is closed by its length, and a loose record takes other keys", async () => {
  const pair = validatorOf((await toolFor(z.tuple([z.string(), z.number()]))).inputSchema);
  expect([pair({ input: ["a", 1] }), pair({ input: ["a", 1, 2] })]).toEqual([true, false]);
  const loose = await toolFor(z.looseRecord(z.string().regex(/^n/), z.number()));
  expect(validatorOf(loose.inputSchema)({ n: 1, other: "text" })).toBe(true);
});

test("gemini: a tool's name starts with a letter or an underscore", async () => {
  const runtime = runtimeOf({ "2fa": { reset: capability().handler(() => "reset") } });
  const [tool] = await toTools(runtime, { ...alice, schemaProfile: "gemini" });
  expect([tool.name, (await tool.execute({})).data]).toEqual(["_2fa_reset", "reset"]);
});

test.each([
  ["an object", Address, { city: "Oslo", since: ISO }, { city: "Oslo", since: new Date(ISO) }],
  ["an array", z.array(z.number()), [1], [1]],
  ["a set", z.set(z.number()), [1], new Set([1])],
  ["a record", z.record(z.string(), z.number()), { a: 1 }, { a: 1 }],
  ["a nullable object", Address.nullable(), { city: "Oslo" }, { city: "Oslo" }],
  ["one of two objects", z.union([Address, z.object({ zip: z.number() })]), { zip: 1 }, { zip: 1 }],
  ["an object, where text must be an id", z.union([z.uuid(), Address]), { city: "Oslo" }, { city: "Oslo" }],
  ["what may be text", z.union([z.string(), Address]), { city: "Oslo" }, '{"city":"Oslo"}'],
  ["any value", z.unknown(), [1], "[1]"],
  ["what the application parses itself", z.preprocess(JSON.parse, Address), { city: "Oslo" }, { city: "Oslo" }],
])("JSON text for %s has its one meaning", async (_, x, sent, meant) => {
  const { received } = await toolFor(z.object({ x }), undefined, write);
  expect(await received({ x: JSON.stringify(sent) })).toEqual({ x: meant });
  expect(await received(JSON.stringify({ x: JSON.stringify(sent) }))).toEqual({ x: meant });
});

test("policies and approvers see the value meant", async () => {
  const seen = [];
  const policies = [definePolicy("see", ({ input }) => seen.push(input) && allow())];
  const move = capability({ ...write, approval: { required: true }, policies })
    .input(z.object({ to: Address }))
    .handler(() => {});
  const runtime = runtimeOf({ move });
  await (await toTools(runtime, alice))[0].execute({ to: '{"city":"Oslo"}' });
  const [{ input }] = await runtime.approvals.list();
  expect([seen[0], input]).toEqual([{ to: { city: "Oslo" } }, { to: { city: "Oslo" } }]);
});

describe.each([undefined, "gemini"])("null for an optional field, under the profile %s", (profile) => {
  const Place = z.union([Address, z.object({ zip: z.number() })]);
  const schema = z.object({ size: z.number().default(3), at: Place.optional(), due: z.string().nullish() });
  const args = { size: null, at: { city: "Oslo", since: null }, due: null };

  test("leaves it out of a read, unless null is one of its values", async () => {
    const { received } = await toolFor(schema, profile);
    expect(await received(args)).toStrictEqual({ size: 3, at: { city: "Oslo" }, due: null });
    await expect(received({ at: { city: null } })).rejects.toThrow("INPUT_INVALID");
  });

  test("is refused on a write, with the way to put it right", async () => {
    const { error } = await (await toolFor(schema, profile, write)).execute(args);
    expect(error.code).toBe("INPUT_INVALID");
    expect(error.message).toContain("cannot be null: size, since. To give no value, leave the field out.");
  });
});

test.each([
  ["number", z.coerce.number().optional()],
  ["text", z.coerce.string().default("a")],
  ["date", z.coerce.date().optional()],
  ["flag", z.coerce.boolean().optional()],
  ["choice", z.union([z.literal("all"), z.coerce.number()]).optional()],
])("on a write, null for an optional coerced %s is refused, and never becomes a value", async (_, field) => {
  for (const profile of [undefined, "gemini"]) {
    const { received } = await toolFor(z.object({ rows: z.array(z.object({ field })) }), profile, {
      sideEffect: "write",
    });
    await expect(received({ rows: [{ field: null }] })).rejects.toThrow(/INPUT_INVALID.*field.*leave the field out/);
    expect(await received({ rows: [{}] })).toEqual({ rows: [z.object({ field }).parse({})] });
  }
});
