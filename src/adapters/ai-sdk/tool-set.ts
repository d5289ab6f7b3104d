import { jsonSchema } from "ai";
import { type Catalog, RESUME_TOOL, type ToolEntry } from "../tools/catalog.js";
import { toolError } from "../tools/results.js";
import { toModelOutput } from "./model-output.js";

/**
 * Stands in for `approvals_resume`, so that a file in an `outcomeMessage` reaches the model as a file, and not as
 * text. It is not enumerable, so no model is offered it.
 */
const NEWS_READER = {
  inputSchema: jsonSchema({ type: "object" }),
  toModelOutput,
  execute: () => toolError("CAPABILITY_NOT_FOUND", "No such tool is available."),
};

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
  return RESUME_TOOL in tools ? tools : Object.defineProperty(tools, RESUME_TOOL, { value: NEWS_READER });
}
