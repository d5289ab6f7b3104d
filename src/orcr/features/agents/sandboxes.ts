// Gives each launch its sandbox, keeps that in line with the configuration, and removes it when the agent stops.
import { existsSync } from "node:fs";
import { basename } from "node:path";
import { agentsIn } from "../../contract/caller.js";
import { invalidRequest } from "../../contract/errors.js";
import { type AgentBounds, loadBounds, saveBounds } from "../../permissions/bounds.js";
import { sandboxSettingsFor } from "../../permissions/projects.js";
import { rulesFor, sandboxDenials } from "../../permissions/rules.js";
import {
  amendSandbox,
  createSandbox,
  evidentFault,
  removeAbandonedSandboxes,
  removeSandbox,
  type SandboxRules,
  sandboxFault,
  sandboxOfLaunch,
  writableIn,
} from "../../permissions/sandbox/index.js";
import type { Config } from "../../system/config/schema.js";
import { marksOf } from "../../terminals/program.js";
import type { Agents } from "./agents.js";
import { providerOfAgent } from "./faults.js";
import { type AgentRecord, launchFolderOf } from "./record.js";

/** What the configuration says about the sandbox of an agent, active or ended. */
export function sandboxRulesFor(
  config: Config,
  { path, cwd, above }: AgentRecord,
): SandboxRules & { enabled: boolean } {
  const ancestors = agentsIn(above);
  const foldersAbove = ancestors.flatMap((ancestor) => ancestor.cwd ?? []);
  const paths = [path, ...ancestors.map((ancestor) => ancestor.path)];
  const denied = sandboxDenials(rulesFor(config, { paths, cwd, foldersAbove }));
  const logins = Object.values(config.defaults.providers).flatMap((provider) => provider?.state ?? []);
  return { ...sandboxSettingsFor(config, cwd, foldersAbove), denied, logins };
}

type SandboxBounds = Pick<AgentBounds, "sandbox" | "noSandbox">;

const boundsFor = (dir: string, { hide, logins = [] }: SandboxRules, fault: string | undefined): SandboxBounds => ({
  sandbox: fault ? undefined : { write: writableIn(dir), hide, logins },
  noSandbox: fault,
});

/** Start it before the fleet. */
export async function startSandboxes(agents: Agents): Promise<() => void> {
  const { home, settings, roster, log } = agents;

  async function refresh(agent: AgentRecord): Promise<void> {
    const launch = launchFolderOf(home, agent);
    const dir = sandboxOfLaunch(launch);
    // It may not have been launched yet, or have been launched by a release that had no sandbox.
    if (!existsSync(dir) || !existsSync(launch)) return;
    const rules = sandboxRulesFor(settings.config, agent);
    amendSandbox(dir, { rules });
    // One that was proved at its launch needs no second trial.
    const isProved = rules.enabled && loadBounds(launch).sandbox !== undefined;
    const fault = isProved ? undefined : await sandboxFault(rules, home.root);
    if (existsSync(dir)) saveBounds(launch, { ...loadBounds(launch), ...boundsFor(dir, rules, fault) });
  }
  const refreshing = (agent: AgentRecord) =>
    void refresh(agent).catch((error) => log.error(`The sandbox of ${agent.path} could not be updated`, error));

  agents.extensions.push({
    // The launch would fail, and whoever asks for the agent should hear that now.
    admit(draft) {
      const { needsSandbox } = providerOfAgent(draft, settings.config);
      const fault = needsSandbox && evidentFault(sandboxRulesFor(settings.config, draft));
      const refusal = fault && needsSandbox(draft.permissions, fault);
      if (refusal) throw invalidRequest(refusal);
    },
    async launching(agent, spec) {
      const launch = launchFolderOf(home, agent);
      const rules = sandboxRulesFor(settings.config, agent);
      const fault = await sandboxFault(rules, home.root);
      const dir = createSandbox({
        ...{ id: basename(launch), lifetime: launch, marks: marksOf(launch), hints: true },
        ...{ mode: spec.permissions, folders: [spec.cwd, spec.dataDir], env: spec.env, rules },
      });
      Object.assign(spec, boundsFor(dir, rules, fault));
    },
    connected: refreshing,
  });
  // First, so that what a command left is disarmed before anything else runs git there.
  agents.extensions.unshift({ stopped: (agent) => removeSandbox(sandboxOfLaunch(launchFolderOf(home, agent))) });
  settings.onReload(() => roster.slotHolders().forEach(refreshing));
  await removeAbandonedSandboxes(home.root);
  return () => {};
}
