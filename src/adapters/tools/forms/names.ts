import { schemasIn } from "../../../core/internal.js";
import type { Profile } from "./form.js";
import type { Node } from "./nodes.js";

const MAX_NAME_LENGTH = 64;

/** A new name for each field of a document whose own the provider would refuse: `page[size]` becomes `page_size`. */
export function publishedNames(root: Node, { badInName }: Profile): ReadonlyMap<string, string> {
  const taken = new Set([...schemasIn(root)].flatMap(({ properties }) => Object.keys(properties ?? {})));
  const renamed = new Map<string, string>();
  for (const field of [...taken]) {
    if (field !== "" && field.length <= MAX_NAME_LENGTH && field.search(badInName) === -1) continue;
    const stem = field.replace(/\W+$/, "").replace(badInName, "_").replace(/_+/g, "_") || "field";
    let name = stem.slice(0, MAX_NAME_LENGTH);
    for (let n = 2; taken.has(name); n++) name = `${stem.slice(0, MAX_NAME_LENGTH - `_${n}`.length)}_${n}`;
    taken.add(name);
    renamed.set(field, name);
  }
  return renamed;
}
