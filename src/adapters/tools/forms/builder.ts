import { arrayForm, tupleForm } from "./arrays.js";
import type { Builder, Form, Profile } from "./form.js";
import { publishedNames } from "./names.js";
import { annotationsOf, type Node, noting, resolve, simplify } from "./nodes.js";
import { entriesForm, isDictionary, objectForm } from "./objects.js";
import { PLAIN } from "./profiles.js";
import { jsonTextForm, scalarForm, takingJsonText, withNative } from "./scalars.js";
import { tolerating, unionForm } from "./unions.js";

/** Without `$ref`, shared schemas are written out each time, which could grow exponentially. */
const MAX_INLINED_REFS = 200;
const MAX_QUOTED_SCHEMA = 2000;

/** Builds the forms of one JSON Schema document under one profile. */
export class FormBuilder implements Builder {
  private readonly definitions = new Map<Node, { name: string; form?: Form }>();
  private readonly unfinished = new Set<Node>();
  private inlinedRefs = 0;

  constructor(
    private readonly root: Node,
    readonly profile: Profile,
    readonly dropsNulls: boolean,
    readonly names = publishedNames(root, profile),
  ) {}

  nameOf(field: string): string {
    return this.names.get(field) ?? field;
  }

  simplify(node: Node): Node {
    return simplify(node, this.root);
  }

  formOf(node: Node): Form {
    const target = node.$ref ? resolve(node.$ref, this.root) : node;
    const isRecursive = this.unfinished.has(target);
    if (this.profile.hasRefs && (node.$ref || isRecursive)) return this.reference(target, annotationsOf(node));
    if (isRecursive || (node.$ref && ++this.inlinedRefs > MAX_INLINED_REFS)) return this.asJsonText(node);
    this.unfinished.add(target);
    const form = this.build(node);
    this.unfinished.delete(target);
    return form;
  }

  /** The root, which is an object: written out in place, even if it is empty or refers to itself. */
  rootForm(): Form {
    const { root } = this;
    this.unfinished.add(root.$ref ? resolve(root.$ref, root) : root);
    const node = this.simplify(root);
    return takingJsonText(objectForm(node, this), node);
  }

  /** Adds the definitions that the forms built so far refer to. */
  withDefinitions(schema: Node): Node {
    const entries = [...this.definitions.values()].map(({ name, form }) => [name, form?.schema]);
    return entries.length > 0 ? { ...schema, $defs: Object.fromEntries(entries) } : schema;
  }

  private build(given: Node): Form {
    const node = this.simplify(given);
    const form = this.wantedForm(node);
    // Under a profile the provider holds the model to the schema, so the wanted form is all that it needs.
    return this.profile.isOpen ? tolerating(form, node) : form;
  }

  private wantedForm(node: Node): Form {
    const { isOpen, hasEmptyObjects } = this.profile;
    if (node.anyOf) return unionForm(node, this);
    if (node.type === "array") {
      const form = !isOpen && node.prefixItems?.length ? tupleForm(node, this) : arrayForm(node, this);
      return takingJsonText(withNative(node, form), node);
    }
    if (!isOpen && isDictionary(node)) return takingJsonText(entriesForm(node, this), node);
    if (node.type === "object") {
      const form = takingJsonText(objectForm(node, this), node);
      return hasEmptyObjects || Object.keys(form.schema.properties ?? {}).length > 0 ? form : this.asJsonText(node);
    }
    return isOpen || node.type ? withNative(node, scalarForm(node, this.profile)) : this.asJsonText(node);
  }

  private reference(target: Node, annotations: Node): Form {
    const known = this.definitions.get(target);
    const definition = known ?? { name: `shape${this.definitions.size + 1}`, form: undefined };
    if (!known) {
      this.definitions.set(target, definition);
      definition.form = this.build(target);
    }
    const form = () => definition.form as Form;
    const isEntries = !this.profile.isOpen && isDictionary(this.simplify(target));
    return {
      schema: this.profile.finish({ ...annotations, $ref: `#/$defs/${definition.name}` }),
      recodedAs: isEntries ? "entries" : definition.form?.recodedAs,
      fits: (value, reading) => form().fits(value, reading),
      read: (value, reading) => form().read(value, reading),
    };
  }

  private asJsonText(node: Node): Form {
    const builder = new FormBuilder(this.root, PLAIN, this.dropsNulls, this.names);
    const inner = builder.formOf(node);
    const quoted = JSON.stringify(builder.withDefinitions(inner.schema));
    const isWorthQuoting =
      Object.keys(inner.schema).some((key) => key !== "description") && quoted.length <= MAX_QUOTED_SCHEMA;
    const note = `A value written as JSON text${isWorthQuoting ? `, with this schema: ${quoted}` : "."}`;
    const { description } = node;
    return jsonTextForm(inner, noting({ type: "string", ...(description && { description }) }, note));
  }
}
