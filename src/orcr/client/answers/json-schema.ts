import { statSync } from "node:fs";
import { Ajv, type AnySchema, type ErrorObject, type Options } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import draft04 from "ajv-draft-04";
import formats from "ajv-formats";
import { invalidRequest, messageOf } from "../../contract/errors.js";
import { readJsonFile } from "../../system/config/json.js";
import type { AnswerShape } from "./shape.js";

/** It has to fit in a prompt, beside the question. */
const MAX_SCHEMA_BYTES = 512 * 1024;
const MAX_FILE_BYTES = 8 * 2 ** 20;
const PROBLEMS_SHOWN = 3;

const DRAFTS = [
  [/2020-12/, Ajv2020],
  [/2019-09/, Ajv2019],
  [/draft-0[67]/, Ajv],
  [/draft-04/, draft04.default],
] as const;

/** In wide use, though one letter away from a keyword. */
const NO_SLIP = ["example", "id"];

/** Patterns are often written with escapes, such as `\-`, that Unicode mode refuses. */
const regExp = Object.assign(
  (pattern: string, flags: string) => {
    try {
      return new RegExp(pattern, flags);
    } catch {
      return new RegExp(pattern);
    }
  },
  { code: "new RegExp" },
);

/** Whether one letter was dropped, added, changed or moved. */
function isSlipFor(word: string, keyword: string): boolean {
  const unmatched = [...keyword.toLowerCase()];
  let extra = 0;
  for (const letter of word.toLowerCase()) {
    if (unmatched.includes(letter)) unmatched.splice(unmatched.indexOf(letter), 1);
    else extra++;
  }
  return extra <= 1 && unmatched.length <= 1 && word[0]?.toLowerCase() === keyword[0];
}

function describe({ instancePath, message, params }: ErrorObject): string {
  const detail = params.allowedValues ?? params.allowedValue ?? params.additionalProperty ?? params.unevaluatedProperty;
  const place = instancePath.slice(1).replaceAll("/", ".");
  return `${place ? `${place}: ` : ""}${message}${detail === undefined ? "" : ` (${JSON.stringify(detail)})`}`;
}

function compileAs(Draft: (typeof DRAFTS)[number][1], schema: Record<string, unknown>) {
  const unknown: string[] = [];
  const warn = (message: unknown) => unknown.push(...(/(?<=unknown keyword: ").*(?=")/.exec(String(message)) ?? []));
  const logger = { log() {}, warn, error() {} };
  const options: Options = { allErrors: true, strict: false, strictSchema: "log", logger, code: { regExp } };
  const ajv = formats.default(new Draft(options));
  // As the specification has it, a format that is not known asserts nothing.
  for (const [, name = ""] of JSON.stringify(schema).matchAll(/"format":"([^"]*)"/g)) {
    if (!ajv.formats[name]) ajv.addFormat(name, true);
  }
  if (!ajv.validateSchema(schema)) throw new Error(ajv.errors?.slice(0, PROBLEMS_SHOWN).map(describe).join("; "));
  const validate = ajv.compile(schema as AnySchema);

  // An unknown keyword is ignored, so one of these would let wrong answers through without a word.
  const keywords = Object.keys(ajv.RULES.keywords);
  if (unknown.some((key) => key in schema) && !Object.keys(schema).some((key) => key in ajv.RULES.all)) {
    const hint = "schema" in schema ? 'give only what is under "schema"' : 'it needs "type", "properties" or the like';
    throw new Error(`nothing at its top level constrains an answer; ${hint}`);
  }
  for (const word of unknown.filter((key) => !NO_SLIP.includes(key))) {
    const meant = keywords.find((keyword) => isSlipFor(word, keyword));
    if (meant) throw new Error(`"${word}" is no keyword. Did you mean "${meant}"?`);
  }
  return validate;
}

function compile(given: unknown) {
  if (typeof given !== "object" || given === null || Array.isArray(given)) throw new Error("it must be an object");
  if (Buffer.byteLength(JSON.stringify(given)) > MAX_SCHEMA_BYTES) throw new Error("it is over the limit of 512 KiB");
  const { $schema, $async: _, ...schema } = given as Record<string, unknown>;
  const named = DRAFTS.filter(([name]) => name.test(String($schema)));
  // One that names no draft is read by the newest under which it is valid.
  const failures: unknown[] = [];
  for (const [, Draft] of named.length > 0 ? named : DRAFTS) {
    try {
      return compileAs(Draft, schema);
    } catch (error) {
      failures.push(error);
    }
  }
  throw failures[0];
}

/** Refuses a schema that is not valid, naming the part that is wrong. */
export function shapeOfJsonSchema(jsonSchema: unknown, name = "The schema"): AnswerShape {
  try {
    const validate = compile(jsonSchema);
    return {
      jsonSchema,
      check: (value) => (validate(value) ? { value } : { problems: (validate.errors ?? []).map(describe) }),
    };
  } catch (error) {
    const cause = error instanceof RangeError ? "it is nested too deeply" : messageOf(error);
    throw invalidRequest(`${name} is not a valid JSON Schema: ${cause.replace(/(?<![.?])$/, ".")}`, {
      field: "schema",
    });
  }
}

export function shapeOfFile(file: string): AnswerShape {
  if (/^\s*\{/.test(file)) throw invalidRequest("--schema takes the name of a file. Save the schema in one.");
  const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  if (size > MAX_FILE_BYTES) throw invalidRequest(`${file} is far over a schema's limit of 512 KiB.`);
  return shapeOfJsonSchema(readJsonFile(file, invalidRequest), file);
}
