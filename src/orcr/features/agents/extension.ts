import type { Caller } from "../../contract/caller.js";
import type { RunInput } from "../../contract/methods/agent-control.js";
import type { CallContext } from "../../contract/procedures.js";
import type { LaunchSpec, Listener } from "../../providers/provider.js";
import type { Signal } from "../../providers/signal.js";
import type { AgentRecord } from "./record.js";

type ToolGate = NonNullable<Listener["gate"]>;

/** How another part of the server takes part in agents' lives. Push one onto `agents.extensions`. */
export interface AgentExtension {
  /** May refuse a new agent by throwing, or alter its record before it is stored. */
  admit?(draft: AgentRecord, input: RunInput, context: CallContext): void;
  /** May refuse to let an ended agent come back, by throwing. */
  readmit?(agent: AgentRecord, caller: Caller): void;
  /** May alter the launch. It runs again if the server dies before the pane is open. `ended` aborts if the agent ends. */
  launching?(agent: AgentRecord, spec: LaunchSpec, ended: AbortSignal): void | Promise<void>;
  /** After a launch, and for each running agent after a restart. */
  connected?(agent: AgentRecord): void;
  /** Runs in the transaction that stores the signal, before the agent's own handling of it. */
  signal?(agent: AgentRecord, signal: Signal): void;
  /** Sees each tool call. The first extension that has a gate is the one asked. */
  gate?(agent: AgentRecord, ...call: Parameters<ToolGate>): ReturnType<ToolGate>;
  /** The agent's processes are gone. It runs again if the server dies before it resolves. */
  stopped?(agent: AgentRecord): void | Promise<void>;
  /** The agent and its data folder are about to be deleted. A reason in return keeps them. */
  pruning?(agent: AgentRecord, options: { dryRun: boolean }): string | undefined | Promise<string | undefined>;
}
