import { PREPROCESSED_KEYWORD, TOLERATED_KEYWORD } from "../../../core/internal.js";
import type { Builder, Form, Profile, Reading } from "./form.js";
import { annotationsOf, isEmpty, isRecord, type Node } from "./nodes.js";
import { scalarForm } from "./scalars.js";

/** `{ [key]: value }`, to tell a value from another that would look the same. */
export function boxed(key: string, form: Form, profile: Profile): Form {
  const isBox = (value: unknown): value is Record<string, unknown> =>
    isRecord(value) && Object.hasOwn(value, key) && Object.keys(value).length === 1;
  return {
    schema: profile.finish({ type: "object", properties: { [key]: form.schema }, required: [key] }),
    fits: (value, reading) => isBox(value) && form.fits(value[key], reading),
    read: (value, reading) => form.read(isBox(value) ? value[key] : value, reading),
  };
}

function anyOf(branches: readonly Form[], annotations: Node, profile: Profile): Form {
  const real = branches.filter(({ schema }) => schema.type !== "null");
  /** Reading are kept, or unions nested in unions would take exponential time. */
  function choose(value: unknown, reading: Reading): Form | undefined {
    const find = () => branches.find((branch) => branch.fits(value, reading));
    if (typeof value !== "object") return find();
    const made = reading.choices.get(form) ?? new Map<unknown, Form | undefined>();
    reading.choices.set(form, made);
    if (!made.has(value)) made.set(value, find());
    return made.get(value);
  }
  /** A slip is mended only if it leaves one branch. */
  function meant(value: unknown, { lenient }: Reading): Form | undefined {
    const fitting = real.filter((branch) => branch.fits(value, lenient));
    return fitting.length === 1 ? fitting[0] : undefined;
  }
  const only = real.length === 1 ? real[0] : undefined;
  const form: Form = {
    schema: profile.finish({ ...annotations, anyOf: branches.map(({ schema }) => schema) }),
    recodedAs: only?.recodedAs,
    fits: (value, reading) => choose(value, reading) !== undefined,
    read(value, reading) {
      const branch = choose(value, reading) ?? only ?? meant(value, reading);
      return branch ? branch.read(value, reading) : value;
    },
  };
  return form;
}

export const nullable = (form: Form, annotations: Node, profile: Profile): Form =>
  anyOf([form, scalarForm({ type: "null" }, profile)], annotations, profile);

/** Publishes what validation converts or replaces, after the form that is wanted. Such a value is passed on as sent. */
export function tolerating(form: Form, node: Node): Form {
  const types = node[TOLERATED_KEYWORD];
  if (!Array.isArray(types)) return form;
  const [first, ...rest] = types.map((type) => ({ type }));
  return { ...form, schema: { anyOf: [form.schema, { ...first, description: "Prefer the first form." }, ...rest] } };
}

export function unionForm(node: Node, builder: Builder): Form {
  const { profile } = builder;
  const all = node.anyOf ?? [];
  const inhabited = all.filter((branch) => !isEmpty(branch));
  const inherited = PREPROCESSED_KEYWORD in node && { [PREPROCESSED_KEYWORD]: true };
  const forms = (inhabited.length > 0 ? inhabited : all).map((branch) =>
    builder.formOf(inherited ? { ...branch, ...inherited } : branch),
  );
  const isCrowded = forms.filter(({ schema }) => schema.type !== "null").length > 1;
  const branches = forms.map((form) => (isCrowded && form.recodedAs ? boxed(form.recodedAs, form, profile) : form));
  return anyOf(branches, annotationsOf(node), profile);
}
