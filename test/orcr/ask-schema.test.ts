import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { extractJson } from "../../dist/orcr/client/answers/extract.js";
import { shapeOfJsonSchema } from "../../dist/orcr/client/answers/json-schema.js";
import { createHome } from "./support/home.js";

const VERDICT = { type: "object", properties: { ok: { type: "boolean" } }, required: ["ok"] };
const TEXT = JSON.stringify(VERDICT, null, 2);

async function setUp() {
  const home = await createHome();
  const ask = (schema: string | Buffer, prompt: string, ...flags: string[]) => {
    writeFileSync(join(home.cwd, "schema.json"), schema);
    return home.orcr("agent", "ask", "--name", "judge", "--schema", "schema.json", "-p", prompt, ...flags);
  };
  return { home, ask };
}

describe("agent ask --schema", () => {
  test("prints the value, however the file was saved, and ends the agent as completed", async () => {
    const { home, ask } = await setUp();
    const windows = `\ufeff${TEXT.replaceAll("\n", "\r\n")}\r\n\r\n`;
    expect(await ask(windows, '@say Here it is: {"ok": true}.')).toMatchObject({ code: 0, stdout: '{"ok":true}\n' });
    expect(await home.get("judge")).toMatchObject({ exit_reason: "completed" });
    expect((await home.turns("judge"))[0].prompt).toContain(JSON.stringify(VERDICT));
    const { result } = JSON.parse((await ask(TEXT, '@say {"ok": false}', "--json")).stdout);
    expect(result).toMatchObject({ path: "judge", value: { ok: false }, response: { text: '{"ok": false}' } });
  });

  test("asks twice more, saying what is wrong, and then fails", async () => {
    const { home, ask } = await setUp();
    const { code, stdout } = await ask(TEXT, '@say {"ok": "yes"}', "--json");
    expect([code, JSON.parse(stdout).error.code]).toEqual([1, "invalid_response"]);
    const turns = await home.turns("judge");
    expect(turns).toHaveLength(3);
    expect(turns[1].prompt).toContain("- ok: must be boolean");
    expect(await home.get("judge")).toMatchObject({ status: "ended" });
  });

  test("never takes the schema, said back, for an answer", async () => {
    const { ask } = await setUp();
    expect((await ask('{"type": "object"}', "hello")).stderr).toMatch(/invalid_response.*the schema itself/);
  });

  test("refuses a bad file before any agent starts", async () => {
    const { home, ask } = await setUp();
    const cases = [
      ['{\n  "type": "object",\n}', /line 2, column 19: JSON allows no trailing comma/],
      ["{ “type”: “object” }", /curly/],
      [Buffer.from(`\ufeff${TEXT}`, "utf16le"), /not saved as UTF-8/],
      ["", /is empty/],
      [`\`\`\`json\n${TEXT}\n\`\`\``, /Markdown fence/],
      ['{"type": "bool"}', /schema.json is not a valid JSON Schema: type/],
    ];
    for (const [schema, message] of cases) {
      expect(await ask(schema, "hello")).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
    }
    expect((await home.call("agent.ls", { all: true })).agents).toEqual([]);
  });
});

describe("a JSON Schema", () => {
  test.each([
    [{ $schema: "http://json-schema.org/draft-04/schema#", minimum: 1, exclusiveMinimum: true }, 2, 1],
    [{ $schema: "https://json-schema.org/draft-07/schema", items: [{ type: "string" }] }, ["a", 1], [1]],
    [{ type: "array", items: [{ type: "string" }] }, ["a", 1], [1]],
    [{ type: "array", prefixItems: [{ type: "string" }] }, ["a", 1], [1]],
    [{ $ref: "#/definitions/a", definitions: { a: { enum: ["x"] } } }, "x", "y"],
    [{ type: "string", pattern: "^\\d{3}\\-\\d$" }, "123-4", "1234"],
    [{ type: "string", format: "date" }, "2027-02-28", "2027-02-30"],
    [{ type: "string", format: "phone", example: "1", "x-order": 1, enumNames: [], nullable: true }, null, 1],
  ])("%j accepts %j and refuses %j", (schema, good, bad) => {
    const { check } = shapeOfJsonSchema(schema);
    expect(check(good)).toEqual({ value: good });
    expect(check(bad).problems).not.toHaveLength(0);
  });

  test.each([
    [{ type: "object", requierd: ["a"] }, /Did you mean "required"/],
    [{ properties: { a: { type: "string", minlength: 1 } } }, /Did you mean "minLength"/],
    [{ name: "verdict", schema: VERDICT }, /under "schema"/],
    [{ ok: true, reason: "text" }, /nothing at its top level constrains/],
    [{ properties: { a: "string" } }, /properties\.a: must be object/],
    [{ $ref: "other.json" }, /other\.json/],
    [{ pattern: "(" }, /regular expression/],
    [[VERDICT], /must be an object/],
    [{ description: "x".repeat(600_000) }, /512 KiB/],
  ])("number %# is refused", (schema, message) => {
    expect(() => shapeOfJsonSchema(schema)).toThrow(message);
  });
});

describe("the JSON in an answer", () => {
  test("is found bare, fenced, or among words", () => {
    const frames = fc.constantFrom(
      "@",
      "```json\n@\n```",
      "See [1].\r\n```\r\n@\r\n```\r\nDone {ok}.",
      "Result: @ Bye.",
    );
    const values = fc.oneof(fc.array(fc.jsonValue()), fc.dictionary(fc.string(), fc.jsonValue()));
    const property = fc.property(frames, values, fc.nat(2), (frame, value, indent) => {
      const text = JSON.stringify(value, null, indent);
      expect(extractJson(frame.replace("@", () => text))).toEqual({ value: JSON.parse(text) });
    });
    fc.assert(property, { seed: 3, numRuns: 300 });
  });

  test.each([
    "As shown in [1], no.",
    '{"items": [{"ok": true}, {"ok": fal',
    'Either {"ok": true} or {"ok": false}',
    '```json\n{"ok": true}\n```\nor\n```json\n{"ok": false}\n```',
  ])("is not guessed at in %j", (text) => {
    expect(extractJson(text).problems).toHaveLength(1);
  });
});
