// Puts calls straight to the decision, with no agent.
import { judge } from "../../../dist/orcr/permissions/judge.js";
import { rulesFor } from "../../../dist/orcr/permissions/rules.js";

export const commandRules = (commands: string[]) => commands.map((command) => ({ tool: "shell", command }));
export const shellCall = (command: string, more = {}) => ({ kind: "shell", tool: "Bash", input: {}, command, ...more });

export function verdictOf(call, { cwd, allow = [], deny = [], projects = {}, paths = ["a"], ...bounds }) {
  const rules = rulesFor({ permissions: { allow, deny }, projects }, { paths, cwd });
  return judge(call, { mode: "ask", cwd, folders: [cwd], mcpServers: [], ...bounds }, rules);
}

/** What the rules made of a call, where the mode alone would ask. */
export function byRules({ say, by }) {
  if (!/^(permissions|projects)[.[]/.test(by)) return "neither";
  return { refuse: "denied", ask: "asked", run: "allowed" }[say];
}
