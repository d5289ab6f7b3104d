import { appendFileSync, existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { ToolCall } from "../contract/tool-call.js";
import { type AgentBounds, loadBounds } from "./bounds.js";
import { decide, type Verdict } from "./decide.js";
import { inspect } from "./inspect.js";
import { NO_RULES, type Rules } from "./rules.js";

/** Decides a call as the disk now stands. With no rules, that is by the mode alone. */
export const judge = (call: ToolCall, bounds: AgentBounds, rules: Rules = NO_RULES): Verdict =>
  decide(inspect(call, bounds, rules), bounds, rules);

const backlogOf = (dir: string) => join(dir, "judged-alone");

/** Decides by the mode of the launch in `dir` while no server listens, and leaves word for the next one. */
export function judgeAlone(dir: string, call: ToolCall): Verdict {
  const verdict = judge(call, loadBounds(dir));
  appendFileSync(backlogOf(dir), `${JSON.stringify({ call: { ...call, input: undefined }, verdict })}\n`, {
    mode: 0o600,
  });
  return verdict;
}

export function takeJudgedAlone(dir: string): { call: ToolCall; verdict: Verdict }[] {
  const taken = `${backlogOf(dir)}.taken`;
  if (!existsSync(backlogOf(dir))) return [];
  renameSync(backlogOf(dir), taken);
  // What follows the last line end was cut short.
  const lines = readFileSync(taken, "utf8").split("\n").slice(0, -1);
  rmSync(taken);
  return lines.map((line) => JSON.parse(line));
}
