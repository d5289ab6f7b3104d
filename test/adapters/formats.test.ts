// A client that checks formats must let through what the procedure takes.
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import * as v from "valibot";
import { expect, test } from "vitest";
import { z } from "zod";
import { validatorOf } from "./support/providers.js";
import { toolFor } from "./support/tool.js";

const zod = (x) => z.object({ x });
const valibot = (...steps) => toStandardJsonSchema(v.object({ x: v.pipe(...steps) }));
const ark = (x) => type({ x });
const LINK = "https://é.example/?page[size]=1";

async function published(schema) {
  const tool = await toolFor(schema);
  return { ...tool, takes: validatorOf(tool.inputSchema) };
}

test.each([
  ["z.url", zod(z.url()), LINK],
  ["z.instanceof(URL)", zod(z.instanceof(URL)), LINK],
  ["z.email, for HTML", zod(z.email({ pattern: z.regexes.html5Email })), "root@localhost"],
  ["z.email, in Unicode", zod(z.email({ pattern: z.regexes.unicodeEmail })), "ü@example.com"],
  ["z.ipv6", zod(z.ipv6()), "::ffff:1.2.3.4"],
  ["z.cidrv6", zod(z.cidrv6()), "::ffff:1.2.3.4/96"],
  ["z.iso.duration", zod(z.iso.duration()), "PT1.5S"],
  ["a clamped number", zod(z.number().overwrite(Math.abs).min(0)), -1],
  [
    "a list without repeats",
    zod(
      z
        .array(z.number())
        .overwrite((all) => [...new Set(all)])
        .max(1),
    ),
    [1, 1],
  ],
  ["v.url", valibot(v.string(), v.url()), LINK],
  ["v.rfcEmail", valibot(v.string(), v.rfcEmail()), "root@localhost"],
  ["v.ipv6", valibot(v.string(), v.ipv6()), "fe80::1%eth0"],
  ["v.isoDateTime", valibot(v.string(), v.isoDateTime()), "2027-01-01T10:00"],
  ["v.isoTime", valibot(v.string(), v.isoTime()), "10:00"],
  ["v.toMaxValue", valibot(v.number(), v.toMaxValue(5), v.maxValue(5)), 9],
  ["string.url", ark("string.url"), LINK],
  ["string.ip", ark("string.ip"), "fe80::1%eth0"],
  ["string.date", ark("string.date"), "2027-01-01"],
  ["string.date.iso", ark("string.date.iso"), "2027-01-01"],
])("what %s takes, its published schema takes", async (_, schema, x) => {
  const { execute, takes } = await published(schema);
  expect([(await execute({ x })).status, takes({ x })]).toEqual(["ok", true]);
});

test("a model is still told the form, and a format that agrees with its library stays", async () => {
  const fieldOf = async (schema) => (await published(schema)).inputSchema.properties.x;
  expect(await fieldOf(zod(z.url()))).toEqual({ type: "string", description: "A URL." });
  expect((await published(valibot(v.string(), v.isoTime()))).takes({ x: "10:00:00Z" })).toBe(false);
  const agreeing = [zod(z.email()), zod(z.iso.datetime()), valibot(v.string(), v.email()), ark("string.email")];
  const formats = await Promise.all(agreeing.map(async (schema) => (await fieldOf(schema)).format));
  expect(formats).toEqual(["email", "date-time", "email", "email"]);
});
