import type { JsonSchema } from "../../core/index.js";
import type { SchemaEntry } from "../snapshot.js";
import { changed, type Finding, finding, isWidening, same, shown, wideningIf } from "./findings.js";
import { compareKeywords } from "./keywords.js";
import { byConstants, fieldsOf, requiredOf, type Schema, Shapes } from "./schema-shapes.js";

const NESTED = new Set([
  "properties",
  "required",
  "additionalProperties",
  "propertyNames",
  "items",
  "prefixItems",
  "allOf",
]);

const under = (path: string, findings: Finding[]) => findings.map((found) => ({ ...found, field: path + found.field }));
const partOf = (schema: JsonSchema, key: string) => (schema[key] ?? true) as Schema;
const nameOf = (schema: JsonSchema) => shown(schema.const ?? schema.enum ?? schema.type ?? "anything");
const widenings = (findings: Finding[]) => findings.filter(isWidening).length;

/** Where a schema is silent about other fields, most libraries strip them. */
const otherFields = ({ additionalProperties }: JsonSchema) =>
  additionalProperties === false ? "refused" : additionalProperties === undefined ? "ignored" : "kept";
const OTHER_FIELDS = ["refused", "ignored", "kept"];

// Remembered, since a comparison knows a schema by its identity.
const stripped = new WeakMap<JsonSchema, JsonSchema>();

function withoutDefault(schema: Schema): Schema {
  if (typeof schema === "boolean" || !("default" in schema)) return schema;
  const { default: _, ...rest } = schema;
  if (!stripped.has(schema)) stripped.set(schema, rest);
  return stripped.get(schema) as JsonSchema;
}

/** The fields of a finding are relative to the schemas compared. */
class Comparison {
  private readonly results = new Map<JsonSchema, Map<JsonSchema, Finding[]>>();

  constructor(
    private readonly before: Shapes,
    private readonly after: Shapes,
    private readonly isInput: boolean,
  ) {}

  compare(before: Schema, after: Schema): Finding[] {
    const [was, now] = [this.before.alternatives(before), this.after.alternatives(after)];
    if (was.length === 1 && now.length === 1) return this.compareOne(was[0] as JsonSchema, now[0] as JsonSchema);

    // Each alternative is judged against the old one that it is nearest to.
    const unmatched = new Set(was);
    const [oldLike, newLike] = [byConstants(was), byConstants(now)];
    const findings = now.flatMap((option) => {
      const [nearest] = (oldLike(option) ?? was)
        .map((old) => ({ old, found: this.compareOne(old, option) }))
        .filter(({ old, found }) => widenings(found) === 0 || same(old.type, option.type))
        .sort((a, b) => widenings(a.found) - widenings(b.found) || a.found.length - b.found.length);
      if (
        !nearest ||
        (nearest.found.length > 0 && newLike(nearest.old)?.some((other) => this.isSame(nearest.old, other)))
      ) {
        const isNew = !nearest || widenings(nearest.found) > 0;
        return [finding(isNew ? "widening" : "neutral", "", `has a new alternative: ${nameOf(option)}`)];
      }
      unmatched.delete(nearest.old);
      return nearest.found;
    });
    return [
      ...findings,
      ...[...unmatched].map((old) => finding("narrowing", "", `lost an alternative: ${nameOf(old)}`)),
    ];
  }

  private isSame(before: JsonSchema, after: JsonSchema): boolean {
    return this.compareOne(before, after).length === 0;
  }

  private compareOne(before: JsonSchema, after: JsonSchema): Finding[] {
    const known = this.results.get(before) ?? new Map<JsonSchema, Finding[]>();
    this.results.set(before, known);
    let findings = known.get(after);
    if (!findings) {
      // Where a recursive schema meets itself again, its differences are already being listed.
      known.set(after, []);
      const [was, now] = [before, after].map((schema) => Object.keys(schema).length > 0);
      findings =
        was === now
          ? this.compareParts(before, after)
          : [finding(wideningIf(!now), "", now ? "is no longer free to be anything" : "may now be anything")];
      known.set(after, findings);
    }
    return findings;
  }

  private compareParts(before: JsonSchema, after: JsonSchema): Finding[] {
    const keywords = compareKeywords(before, after, NESTED);
    const isOtherType = before.type !== undefined && after.type !== undefined && before.type !== after.type;
    if (isOtherType && widenings(keywords) > 0)
      return [finding("widening", "", `was ${nameOf(before)}, now ${nameOf(after)}`)];
    const inside = (key: string, path: string) =>
      key in before || key in after ? under(path, this.compare(partOf(before, key), partOf(after, key))) : [];
    const [was, now] = [otherFields(before), otherFields(after)];
    const isLooser = OTHER_FIELDS.indexOf(now) > OTHER_FIELDS.indexOf(was);
    return [
      ...keywords,
      ...this.compareFields(before, after),
      ...(was === now ? [] : [finding(wideningIf(isLooser), "", `unknown fields were ${was}, now ${now}`)]),
      ...(was === "kept" && now === "kept" ? inside("additionalProperties", ".*") : []),
      ...inside("propertyNames", ".(keys)"),
      ...inside("items", "[]"),
      ...this.compareLists("prefixItems", before, after),
      ...this.compareLists("allOf", before, after),
    ];
  }

  private compareLists(key: "prefixItems" | "allOf", before: JsonSchema, after: JsonSchema): Finding[] {
    const [was = [], now = []] = [before[key], after[key]] as (Schema[] | undefined)[];
    const shared = was
      .slice(0, now.length)
      .flatMap((old, index) => under(key === "allOf" ? "" : `[${index}]`, this.compare(old, now[index] as Schema)));
    if (was.length === now.length) return shared;
    // One more pattern can only refuse more; one more object may bring fields of its own.
    const onlyRefuses = (part: Schema) => Object.keys(part).every((name) => name === "pattern" || name === "type");
    const isTighter = key === "allOf" && now.length > was.length && now.slice(was.length).every(onlyRefuses);
    return [...shared, finding(wideningIf(!isTighter), "", `${key} had ${was.length} parts, now ${now.length}`)];
  }

  private compareFields(before: JsonSchema, after: JsonSchema): Finding[] {
    const [was, now] = [fieldsOf(before), fieldsOf(after)];
    const [wasRequired, nowRequired] = [requiredOf(before), requiredOf(after)];
    const names = new Set([...was.keys(), ...now.keys(), ...wasRequired, ...nowRequired]);
    return [...names].flatMap((name) => {
      const [old, field] = [was.get(name), now.get(name)];
      const path = `.${name}`;
      const isDemanded = this.isInput && wasRequired.has(name);
      // A new field is one more thing that an agent can set or see, even if it has to.
      if (old === undefined && field !== undefined) return [finding("widening", path, "is a new field")];
      if (old !== undefined && field === undefined) {
        const isLooser = isDemanded || otherFields(after) === "kept";
        return [finding(wideningIf(isLooser), path, isDemanded ? "was required, and is gone" : "is gone")];
      }
      if (wasRequired.has(name) === nowRequired.has(name)) return under(path, this.compare(old ?? true, field ?? true));
      const message = nowRequired.has(name) ? "is now required" : "is now optional";
      const presence = finding(this.isInput ? wideningIf(isDemanded) : "neutral", path, message);
      return [presence, ...under(path, this.compare(withoutDefault(old ?? true), withoutDefault(field ?? true)))];
    });
  }
}

export function compareSchemas(
  field: "input" | "output",
  before: SchemaEntry = {},
  after: SchemaEntry = {},
): Finding[] {
  if (same(before, after)) return [];
  if (before === "opaque" || after === "opaque") {
    const kind = (schema: SchemaEntry) => (schema === "opaque" ? "without a JSON Schema" : "known");
    return changed(field, kind(before), kind(after), "widening");
  }
  return under(field, new Comparison(new Shapes(before), new Shapes(after), field === "input").compare(before, after));
}
