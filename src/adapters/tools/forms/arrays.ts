import type { Builder, Form } from "./form.js";
import { annotationsOf, asNode, isRecord, type Node, without } from "./nodes.js";
import { objectForm } from "./objects.js";

export function arrayForm(node: Node, builder: Builder): Form {
  const first = (node.prefixItems ?? []).map((item) => builder.formOf(asNode(item)));
  const rest = node.items === false ? undefined : builder.formOf(asNode(node.items));
  const formAt = (index: number) => first[index] ?? rest;
  return {
    schema: builder.profile.finish({
      ...without(node, "prefixItems"),
      ...(first.length > 0 && { prefixItems: first.map(({ schema }) => schema) }),
      // Providers want `items` to be a schema, so a tuple is closed by its length.
      items: rest?.schema ?? (builder.profile.isOpen ? {} : { type: "string" }),
      ...(!rest && { maxItems: first.length }),
    }),
    fits: (value, reading) =>
      Array.isArray(value) &&
      !(value.length < Number(node.minItems) || value.length > Number(node.maxItems)) &&
      value.every((item, index) => formAt(index)?.fits(item, reading)),
    read: (value, reading) =>
      Array.isArray(value)
        ? value.map((item, index) => (index < first.length || rest ? formAt(index)?.read(item, reading) : item))
        : value,
  };
}

/** A tuple as `{ item0, item1, rest }`, for profiles in which an array has one type of item. */
export function tupleForm(node: Node, builder: Builder): Form {
  const items = (node.prefixItems ?? []).map((item, index) => [`item${index}`, asNode(item)] as const);
  const keys = items.map(([key]) => key);
  const hasRest = isRecord(node.items);
  const properties = Object.fromEntries(hasRest ? [...items, ["rest", { type: "array", items: node.items }]] : items);
  const required = [...keys.slice(0, node.minItems ?? keys.length), ...(hasRest ? ["rest"] : [])];
  const annotations = without(annotationsOf(node), "default");
  const form = objectForm(
    { ...annotations, type: "object", properties, required, additionalProperties: false },
    builder,
  );
  return {
    ...form,
    read(value, reading) {
      const fields = form.read(value, reading);
      if (!isRecord(fields)) return fields;
      const rest = Array.isArray(fields.rest) ? fields.rest : [];
      const length = rest.length > 0 ? keys.length : keys.findLastIndex((key) => key in fields) + 1;
      return [...keys.slice(0, length).map((key) => fields[key]), ...rest];
    },
  };
}
