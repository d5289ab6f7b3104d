import { appendFileSync, existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { ToolCall } from "../contract/tool-call.js";
import { type AgentBounds, loadBounds } from "./bounds.js";
import { decide, type Verdict } from "./decide.js";
import { inspect } from "./inspect.js";
import { allowsHost } from "./matching.js";
import { type CompiledRule, compileRule, NO_RULES, type Rules } from "./rules.js";
import { jsonAt, replaceFile } from "./sandbox/disk.js";
import { filesOf, sandboxOfLaunch } from "./sandbox/policy.js";
import { forgetHosts } from "./sandbox/reach.js";

/** Decides a call as the disk now stands. With no rules, that is by the mode alone. */
export const judge = (call: ToolCall, bounds: AgentBounds, rules: Rules = NO_RULES): Verdict =>
  decide(inspect(call, bounds, rules), bounds, rules);

const backlogOf = (dir: string) => join(dir, "judged-alone");

const rulesOf = (dir: string) => join(dir, "rules.json");

/** Leaves the rules in force in the launch's folder, for the times when no server listens, and revokes lost hosts. */
export function leaveRules(dir: string, { allow, deny }: Rules): void {
  const before = rulesLeftIn(dir).allow;
  forgetHosts(sandboxOfLaunch(dir), (host) => allowsHost(before, host) && !allowsHost(allow, host));
  const lists = [allow, deny].map((rules) => rules.map(({ source }) => source));
  if (lists.flat().length > 0) replaceFile(rulesOf(dir), JSON.stringify(lists));
  else rmSync(rulesOf(dir), { force: true });
}

function rulesLeftIn(dir: string): Rules {
  const lists = jsonAt<CompiledRule["source"][][]>(rulesOf(dir)) ?? [];
  const [allow = [], deny = []] = lists.map((sources) => sources.map((source) => compileRule(...source)));
  return { allow, deny };
}

/** Decides a call of the launch in `dir` while no server listens, and leaves word for the next one. */
export function judgeAlone(dir: string, call: ToolCall): Verdict {
  const verdict = judge(call, loadBounds(dir), rulesLeftIn(dir));
  // With no plan, a command has one made for the disk as it now is, and has its own work inspected.
  if (call.kind === "shell" && !call.confined) rmSync(filesOf(sandboxOfLaunch(dir)).plan, { force: true });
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
