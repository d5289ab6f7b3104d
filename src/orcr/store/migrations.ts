import { AGENTS_TABLE } from "./agents.js";
import { EVENTS_TABLE } from "./events.js";
import { LOOPS_TABLES } from "./loops.js";
import { TURNS_INDEXES, TURNS_TABLE } from "./turns.js";

/** Each runs once, in this order. A released one never changes: add another. */
export const MIGRATIONS: Record<string, string> = {
  "events-1": EVENTS_TABLE,
  "agents-1": AGENTS_TABLE,
  "turns-1": TURNS_TABLE,
  "loops-1": LOOPS_TABLES,
  "turns-2": TURNS_INDEXES,
};
