import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../../system/markers.js";
import type { McpServer } from "../provider.js";
import type { Quirks } from "./program.js";

/** All that a host is told. */
export interface HostPlan {
  /** The provider's name. */
  name: string;
  argv: string[];
  /** Run to its end before `argv`, outside the sandbox. */
  before?: string[];
  cwd: string;
  env: Environment;
  /** Set if the program runs in a sandbox. `canLeave` says that its mode lets a command ask to run outside. */
  sandbox?: { dir: string; knowsHosts: boolean; canLeave: boolean };
  quirks: Quirks;
  /** The model's name, where it is known before the program says. */
  modelName?: string;
  /** These are left to set through the protocol. */
  model?: string;
  effort?: string;
  mcpServers: Record<string, McpServer>;
  /** The names of all the MCP servers that orcr added, however the program was told of them. */
  mcpNames: string[];
  resume?: string;
  maxSilenceMs: number;
  /** Nobody will come to look at a stalled program, so the host does not wait for one. */
  unattended?: boolean;
}

const planFile = (dir: string) => join(dir, "host.json");

export const savePlan = (dir: string, plan: HostPlan): void =>
  writeFileSync(planFile(dir), JSON.stringify(plan), { mode: 0o600 });

/** Reads the plan and removes it, since it holds the values of the agent's variables. */
export function takePlan(dir: string): HostPlan {
  const plan = JSON.parse(readFileSync(planFile(dir), "utf8"));
  rmSync(planFile(dir));
  return plan;
}
