import type { LaunchSpec } from "../../providers/provider.js";
import { envFile, readEnv } from "../../system/env-files.js";
import { mintToken } from "../../system/tokens.js";
import type { Agents } from "./agents.js";

/** What to launch for an agent. The hash of its new token is stored first, so that its very first call is known. */
export async function prepareLaunch(agents: Agents, uuid: string, ended: AbortSignal): Promise<LaunchSpec> {
  const callerEnv = readEnv(envFile(agents.home, uuid));
  const { token, tokenHash } = mintToken(agents.home, uuid);
  const record = agents.roster.update(uuid, { tokenHash });
  const { path, parent, cwd, dataDir, loopDataDir, permissions } = record;
  const env = {
    ...callerEnv,
    PWD: cwd,
    ORCR_HOME: agents.home.root,
    ORCR_ID: uuid,
    ORCR_PATH: path,
    ORCR_TOKEN: token,
    ORCR_AGENT_DATA_DIR: dataDir,
    ...(parent && { ORCR_PARENT_ID: parent.id, ORCR_PARENT_PATH: parent.path }),
    ...(loopDataDir && { ORCR_LOOP_DATA_DIR: loopDataDir }),
  };
  const limits = { permissions, unattended: record.unattended, ownsWorktree: record.worktree !== undefined };
  const maxSilenceMs = agents.settings.ms("max_silence");
  const spec: LaunchSpec = { ...record.launch, ...limits, title: path, cwd, dataDir, env, maxSilenceMs };
  for (const extension of agents.extensions) await extension.launching?.(record, spec, ended);
  return spec;
}
