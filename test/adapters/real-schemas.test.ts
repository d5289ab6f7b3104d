// Schemas as applications really write them.
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import * as v from "valibot";
import { expect, test } from "vitest";
import { z } from "zod";
import { toolFor } from "./support/tool.js";

const TEXT = "2026-03-01T10:00:00.000Z";
const day = z.date();
const onlyText = (text) => (typeof text === "string" ? new Date(text) : undefined);

test.each([
  ["parses text", z.preprocess((text) => new Date(text.trim()), day)],
  ["takes only text", z.preprocess(onlyText, day)],
  ["takes only text, for a nullable date", z.preprocess(onlyText, day.nullable())],
  ["takes only text, and is optional", z.preprocess(onlyText, day.optional()).optional()],
  ["is asynchronous", z.preprocess(async (text) => onlyText(text), day)],
  ["only tidies", z.preprocess((value) => (value === "" ? undefined : value), day.optional())],
])("a preprocess that %s gives the date meant, as does the same schema beside it", async (_, at) => {
  for (const profile of [undefined, "openai-strict", "gemini"]) {
    const { received } = await toolFor(z.object({ at, plain: day }), profile);
    expect(await received({ at: TEXT, plain: TEXT })).toEqual({ at: new Date(TEXT), plain: new Date(TEXT) });
  }
});

const Filter = z.object({ name: z.string() });

test.each([
  ["optional", Filter.optional(), undefined],
  ["with a default", Filter.default({ name: "all" }), { name: "all" }],
  ["optional in Valibot", toStandardJsonSchema(v.optional(v.object({ name: v.string() }))), undefined],
])("an object with required fields that is %s can be left out", async (_, schema, absent) => {
  const { received } = await toolFor(schema);
  expect([await received({}), await received({ input: { name: "a" } })]).toEqual([absent, { name: "a" }]);
  expect(await (await toolFor(schema, "openai-strict")).received({ input: null })).toEqual(absent);
});

test.each([
  ["Zod", z.object({ at: day, n: z.number() })],
  ["Valibot", toStandardJsonSchema(v.object({ at: v.date(), n: v.number() }))],
  ["ArkType", type({ at: "Date", n: "number" })],
])("under %s, a model whose date is refused is told how to write one", async (_, schema) => {
  const { execute } = await toolFor(schema);
  expect((await execute({ at: "2026-03-01T10:00:00", n: 1 })).error.message).toContain("Z or an offset");
  expect((await execute({ at: TEXT, n: "one" })).error.message).toBe("The input is not valid.");
});

test("a default that JSON lacks, or that holds the time, is listed in its form or not at all", async () => {
  const big = await toolFor(toStandardJsonSchema(v.object({ n: v.optional(v.bigint(), 5n) })));
  expect(big.inputSchema.properties.n.default).toBe("5");
  const stamped = `order_${Date.now()}`;
  const others = await toolFor(
    z.object({ tags: z.set(z.string()).default(new Set("a")), id: z.string().default(stamped) }),
  );
  expect(JSON.stringify(others.inputSchema)).not.toContain("default");
});
