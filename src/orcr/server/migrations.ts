import { AGENTS_TABLE, UNREPORTED_TABLE } from "../features/agents/agent-table.js";
import { CALLS_TABLE } from "../features/agents/call-table.js";
import { TURNS_INDEXES, TURNS_TABLE } from "../features/agents/turn-table.js";
import { COMMANDS_TABLE } from "../features/approvals/command-log.js";
import { RULES_TABLE } from "../features/approvals/rule-repository.js";
import { LOOPS_TABLES } from "../features/loops/table.js";
import { TASKS_TABLES } from "../features/tasks/repository.js";
import { USAGE_TABLE } from "../features/usage/table.js";
import { WORKTREES_TABLE } from "../features/worktrees/table.js";
import { EVENTS_TABLE } from "../system/store/events.js";
import { NOTICES_TABLE } from "./notify.js";

/** Each runs once, in this order. A released one never changes: add another. */
export const MIGRATIONS: Record<string, string> = {
  "events-1": EVENTS_TABLE,
  "agents-1": AGENTS_TABLE,
  "turns-1": TURNS_TABLE,
  "loops-1": LOOPS_TABLES,
  "turns-2": TURNS_INDEXES,
  "agents-2": UNREPORTED_TABLE,
  "usage-1": USAGE_TABLE,
  "commands-1": COMMANDS_TABLE,
  "rules-1": RULES_TABLE,
  "worktrees-1": WORKTREES_TABLE,
  "tasks-1": TASKS_TABLES,
  "calls-1": CALLS_TABLE,
  "notices-1": NOTICES_TABLE,
};
