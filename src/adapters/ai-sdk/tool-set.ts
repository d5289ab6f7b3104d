import type { Catalog, ToolEntry } from "../tools/catalog.js";

/** The names of one listing, with nothing of any caller's. */
interface Blank {
  entries: readonly ToolEntry[];
  names: Record<string, undefined>;
}

/** The last listing of each length. Callers with the same rights get the same one. */
const blanks = new WeakMap<Catalog, Map<number, Blank>>();

function blankFor(catalog: Catalog, entries: readonly ToolEntry[]): Blank {
  const known = blanks.get(catalog) ?? new Map<number, Blank>();
  const last = known.get(entries.length);
  if (last?.entries.every((entry, index) => entry === entries[index])) return last;
  const blank = { entries, names: Object.fromEntries(entries.map(({ name }) => [name, undefined])) };
  blanks.set(catalog, known.set(entries.length, blank));
  return blank;
}

/**
 * The tools by name, in an object with no prototype, so that a model that calls "constructor" finds none. The SDK
 * walks it many times in each step, and a copy of a finished object is much faster to make and to walk than one
 * that is filled name by name.
 */
export function toolSetOf<T>(catalog: Catalog, entries: readonly ToolEntry[], toTool: (entry: ToolEntry) => T) {
  const tools: Record<string, T> = Object.setPrototypeOf({ ...blankFor(catalog, entries).names }, null);
  for (const entry of entries) tools[entry.name] = toTool(entry);
  return tools;
}
