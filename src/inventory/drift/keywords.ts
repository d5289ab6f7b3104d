// Compares the JSON Schema keywords that hold no further schemas.
import type { JsonSchema } from "../../core/index.js";
import {
  canonical,
  changed,
  type Finding,
  finding,
  lessIsWider,
  members,
  moreIsWider,
  shown,
  wideningIf,
} from "./findings.js";
import { valuesOf } from "./schema-shapes.js";

const ANNOTATIONS = new Set([
  "id",
  "$id",
  "title",
  "description",
  "examples",
  "deprecated",
  "$comment",
  "readOnly",
  "writeOnly",
]);
const LOWER_BOUNDS = new Set(["minLength", "minItems", "minProperties"]);
const UPPER_BOUNDS = new Set(["maxLength", "maxItems", "maxProperties"]);
/** Adding one of these can only refuse more. */
const CONSTRAINTS = new Set(["pattern", "format", "multipleOf", "uniqueItems", "not", "contains", "dependentRequired"]);
const COMPARED_TOGETHER = new Set(["enum", "const", "minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum"]);

function compareValues(before: JsonSchema, after: JsonSchema): Finding[] {
  const [was, now] = [valuesOf(before), valuesOf(after)];
  if (was && now) return members("", was, now, "widening", "narrowing");
  if (was) return [finding("widening", "", `no longer held to ${shown(was)}`)];
  return now ? [finding("narrowing", "", `now held to ${shown(now)}`)] : [];
}

/** `sign` is 1 for the upper bound and -1 for the lower, so that greater always means looser. */
function compareRange(before: JsonSchema, after: JsonSchema, sign: 1 | -1): Finding[] {
  const [name, exclusiveName] = sign > 0 ? ["maximum", "exclusiveMaximum"] : ["minimum", "exclusiveMinimum"];
  const [was, now] = [before, after].map((schema) => {
    const [closed = 0, open = 0] = [name, exclusiveName].map((key) => sign * Number(schema[key] ?? sign * Infinity));
    const reach = Math.min(closed, open);
    const isClosed = closed < open;
    const text = reach === Infinity ? "none" : `${sign * reach}${isClosed ? "" : " (exclusive)"}`;
    return { reach, isClosed, text };
  });
  if (!was || !now || was.text === now.text) return [];
  const isTighter = now.reach < was.reach || (now.reach === was.reach && !now.isClosed);
  return [finding(wideningIf(!isTighter), "", `${name} was ${was.text}, now ${now.text}`)];
}

function compareKeyword(key: string, was: unknown, now: unknown): Finding[] {
  if (ANNOTATIONS.has(key)) return changed("", was, now, "neutral");
  if (canonical(now).includes('"$ref":')) return [finding("widening", "", "refers to a part that may have changed")];
  if (LOWER_BOUNDS.has(key)) return lessIsWider("", Number(was ?? 0), Number(now ?? 0));
  if (UPPER_BOUNDS.has(key) && was !== undefined && now !== undefined) return moreIsWider("", Number(was), Number(now));
  const isNewConstraint = was === undefined && (UPPER_BOUNDS.has(key) || CONSTRAINTS.has(key) || key === "type");
  const isSubset =
    (key === "type" && was === "number" && now === "integer") ||
    (key === "multipleOf" && Number(now) % Number(was) === 0);
  return changed("", was, now, wideningIf(!isNewConstraint && !isSubset));
}

/** A keyword that is not known here counts as widening when it changes. */
export function compareKeywords(before: JsonSchema, after: JsonSchema, skipped: ReadonlySet<string>): Finding[] {
  const keys = [...new Set([...Object.keys(before), ...Object.keys(after)])];
  return [
    ...compareValues(before, after),
    ...compareRange(before, after, -1),
    ...compareRange(before, after, 1),
    ...keys
      .filter((key) => !skipped.has(key) && !COMPARED_TOGETHER.has(key))
      .flatMap((key) =>
        compareKeyword(key, before[key], after[key]).map((found) => ({ ...found, message: `${key} ${found.message}` })),
      ),
  ];
}
