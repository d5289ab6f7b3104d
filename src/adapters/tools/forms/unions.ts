import type { Builder, Choices, Form, Profile } from "./form.js";
import { annotationsOf, isEmpty, isRecord, type Node } from "./nodes.js";
import { scalarForm } from "./scalars.js";

/** `{ [key]: value }`, to tell a value from another that would look the same. */
export function boxed(key: string, form: Form, profile: Profile): Form {
  const isBox = (value: unknown): value is Record<string, unknown> =>
    isRecord(value) && Object.hasOwn(value, key) && Object.keys(value).length === 1;
  return {
    schema: profile.finish({ type: "object", properties: { [key]: form.schema }, required: [key] }),
    fits: (value, choices) => isBox(value) && form.fits(value[key], choices),
    read: (value, choices) => form.read(isBox(value) ? value[key] : value, choices),
  };
}

function anyOf(branches: readonly Form[], annotations: Node, profile: Profile): Form {
  const real = branches.filter(({ schema }) => schema.type !== "null");
  /** Choices are kept, or unions nested in unions would take exponential time. */
  function choose(value: unknown, choices: Choices): Form | undefined {
    const find = () => branches.find((branch) => branch.fits(value, choices));
    if (typeof value !== "object") return find();
    const made = choices.get(form) ?? new Map<unknown, Form | undefined>();
    choices.set(form, made);
    if (!made.has(value)) made.set(value, find());
    return made.get(value);
  }
  const only = real.length === 1 ? real[0] : undefined;
  const form: Form = {
    schema: profile.finish({ ...annotations, anyOf: branches.map(({ schema }) => schema) }),
    recodedAs: only?.recodedAs,
    fits: (value, choices) => choose(value, choices) !== undefined,
    read(value, choices) {
      const branch = choose(value, choices) ?? only;
      return branch ? branch.read(value, choices) : value;
    },
  };
  return form;
}

export const nullable = (form: Form, annotations: Node, profile: Profile): Form =>
  anyOf([form, scalarForm({ type: "null" }, profile)], annotations, profile);

export function unionForm(node: Node, builder: Builder): Form {
  const { profile } = builder;
  const all = node.anyOf ?? [];
  const inhabited = all.filter((branch) => !isEmpty(branch));
  const forms = (inhabited.length > 0 ? inhabited : all).map((branch) => builder.formOf(branch));
  const isCrowded = forms.filter(({ schema }) => schema.type !== "null").length > 1;
  const branches = forms.map((form) => (isCrowded && form.recodedAs ? boxed(form.recodedAs, form, profile) : form));
  return anyOf(branches, annotationsOf(node), profile);
}
