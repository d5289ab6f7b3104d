import type { AgentRuntime } from "../../../core/index.js";
import type { AgentStore } from "../../../stores/types.js";
import type { Settings } from "../../system/config/settings.js";
import type { Home } from "../../system/home.js";
import type { Log } from "../../system/log.js";
import type { Disk } from "../../system/store/disk.js";
import type { EventLog } from "../../system/store/events.js";
import type { Store } from "../../system/store/store.js";
import type { Agents } from "../agents/agents.js";
import type { Fleet } from "../agents/fleet.js";
import type { CommandLog } from "./command-log.js";
import type { RuleRepository } from "./rule-repository.js";

export interface ApprovalDependencies {
  home: Home;
  settings: Settings;
  store: Store;
  events: EventLog;
  log: Log;
  disk: Disk;
  records: Pick<AgentStore, "approvals">;
  runtime: AgentRuntime;
  rules: RuleRepository;
  commands: CommandLog;
  agents: Pick<Agents, "roster" | "extensions">;
  fleet: Pick<Fleet, "session">;
}
