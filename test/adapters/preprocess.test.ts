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
