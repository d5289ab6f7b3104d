import type { AgentRuntime } from "../../core/index.js";
import type { AgentStore } from "../../stores/types.js";
import type { Procedures } from "../contract/procedures.js";
import { agentAccess } from "../features/agents/access.js";
import type { AgentDependencies } from "../features/agents/agents.js";
import { Agents } from "../features/agents/agents.js";
import { descent } from "../features/agents/children.js";
import { agentControlProcedures } from "../features/agents/control-procedures.js";
import { Fleet } from "../features/agents/fleet.js";
import { Outages } from "../features/agents/outages.js";
import { agentReadProcedures } from "../features/agents/read-procedures.js";
import { startSandboxes } from "../features/agents/sandboxes.js";
import { auditProcedures } from "../features/approvals/audit.js";
import { CommandLog } from "../features/approvals/command-log.js";
import { Inbox } from "../features/approvals/inbox.js";
import { approvalProcedures } from "../features/approvals/procedures.js";
import { ruleProcedures } from "../features/approvals/rule-procedures.js";
import { RuleRepository } from "../features/approvals/rule-repository.js";
import { Budgets } from "../features/budgets/budgets.js";
import { tokenCaps } from "../features/budgets/max-tokens.js";
import { loopAccess } from "../features/loops/access.js";
import { Loops } from "../features/loops/loops.js";
import { loopProcedures } from "../features/loops/procedures.js";
import { loopRunProcedures } from "../features/loops/run-procedures.js";
import { poolProcedures } from "../features/pools/procedures.js";
import { pruneProcedures } from "../features/prune/procedures.js";
import { reportProcedures } from "../features/report/procedures.js";
import { taskOrAgent, taskProcedures } from "../features/tasks/procedures.js";
import { Tasks } from "../features/tasks/tasks.js";
import { usageProcedures } from "../features/usage/procedures.js";
import { recordUsage } from "../features/usage/table.js";
import { worktreeProcedures } from "../features/worktrees/procedures.js";
import { Work } from "../features/worktrees/work.js";
import { Worktrees } from "../features/worktrees/worktrees.js";
import { consoleProcedures } from "./console-procedures.js";
import { dispatcher, invoker } from "./dispatch.js";
import { watchHome } from "./home-watch.js";
import { mcpForAgents } from "./mcp-for-agents.js";
import { notify } from "./notify.js";
import { serverProcedures } from "./procedures.js";
import { createRuntime } from "./runtime.js";
import type { RequestHandler } from "./socket.js";
export interface System extends AgentDependencies {
  /** The approvals and the audit trail. */
  records: AgentStore;
  reload(): void;
  stop(): Promise<void>;
}

/** Starts one part of the server, and gives what stops it. */
export type Starter = () => Stopper | Promise<Stopper>;
export type Stopper = () => void | Promise<void>;

/** Makes each feature, lowest first, and gives it the parts that it names. */
export function wireFeatures(system: System): { starters: Starter[]; handle: RequestHandler } {
  const { home, settings, records } = system;
  const agents = new Agents(system);
  const { roster } = agents;
  const fleet = new Fleet(agents);
  const outages = new Outages(agents);
  const budgets = new Budgets(agents);
  const loops = new Loops({ ...system, agents, fleet });
  const { repository } = loops;
  const worktrees = new Worktrees({ ...system, agents, fleet });
  const work = new Work(worktrees);
  const tasks = new Tasks({ ...system, agents, fleet, worktrees, work });
  agents.extensions.push(worktrees.extension, descent(agents), budgets.extension, tokenCaps(agents), mcpForAgents);

  agents.extensions.push(recordUsage(system));

  const runtime: AgentRuntime = createRuntime({
    ...system,
    checks: { ...agentAccess(agents), ...loopAccess({ repository, roster, settings }) },
    procedures: () => procedures,
    onDecision: (id) => inbox.settle(id),
    isAnswered: (approval) => inbox.isAnswered(approval),
  });
  const rules = new RuleRepository(system);
  const commands = new CommandLog(system.store);
  const inbox = new Inbox({ ...system, runtime, agents, fleet, rules, commands });

  const calls = { ...system, runtime, roster, repository, inbox };
  const procedures: Procedures = {
    ...agentControlProcedures({ agents, fleet }),
    ...agentReadProcedures({ agents, fleet }),
    ...approvalProcedures({ runtime, inbox, roster, rules }),
    ...ruleProcedures({ rules }),
    ...auditProcedures({ runtime, records, roster, commands }),
    ...loopProcedures({ loops, agents }),
    ...loopRunProcedures({ loops }),
    ...worktreeProcedures({ worktrees, work, find: taskOrAgent(tasks.repository, roster) }),
    ...taskProcedures({ ...system, tasks, agents }),
    ...poolProcedures({ home, settings, agents }),
    ...usageProcedures({ ...system, roster }),
    ...reportProcedures({ ...system, budgets, tasks: tasks.repository, audit: (call) => procedures["audit.ls"](call) }),
    ...pruneProcedures({ ...system, runtime, agents, loops, tasks, commands }),
    ...serverProcedures({ ...system, agents, loops, tasks: tasks.repository }),
    ...consoleProcedures(async (port) =>
      (await import("./console-site.js")).openSite({ ...system, runtime, commands, invoke: invoker(calls) }, port),
    ),
  };

  return {
    // In this order, before the socket opens. Whatever extends or listens to agents goes before the fleet.
    starters: [
      () => watchHome(home),
      () => startSandboxes(agents),
      () => inbox.start(),
      () => notify({ ...system, agents }),
      () => budgets.start(),
      () => outages.start(),
      () => fleet.start(),
      () => worktrees.start(),
      () => loops.start(),
      () => tasks.start(),
    ],
    handle: dispatcher(calls),
  };
}
