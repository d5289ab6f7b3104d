import { isoTime } from "../../contract/duration.js";
import type { Store } from "../../system/store/store.js";
import type { AgentExtension } from "../agents/extension.js";

/**
 * A row for each model request. It names its agent in full and is never pruned, so that totals outlive the agent.
 * Version 0.1 kept tokens only with each turn, or with the agent while a turn's end was held back.
 */
export const USAGE_TABLE = `
  CREATE TABLE usage (
    at TEXT NOT NULL,
    agent TEXT NOT NULL,
    path TEXT NOT NULL,
    provider TEXT NOT NULL,
    model TEXT NOT NULL,
    input INTEGER NOT NULL,
    output INTEGER NOT NULL,
    cache_read INTEGER NOT NULL,
    cache_write INTEGER NOT NULL
  );
  CREATE INDEX usage_by_time ON usage (at);
  INSERT INTO usage
    SELECT spent.at, agents.uuid, agents.path, agents.provider, used.value ->> 'model',
      used.value ->> 'input', used.value ->> 'output', used.value ->> 'cacheRead', used.value ->> 'cacheWrite'
    FROM (
      SELECT ended_at AS at, agent, usage FROM turns WHERE ended_at IS NOT NULL
      UNION ALL SELECT strftime('%Y-%m-%dT%H:%M:%fZ'), uuid, record -> '$.heldEnd.usage' FROM agents
    ) AS spent CROSS JOIN agents ON agents.uuid = spent.agent, json_each(spent.usage) AS used;
  DROP INDEX turns_by_end;
  ALTER TABLE turns DROP COLUMN usage`;

/** Stores tokens as they are signalled, in the transaction that makes each signal count once. */
export const recordUsage = ({ store }: { store: Store }): AgentExtension => ({
  signal({ uuid, path, provider }, signal) {
    if (signal.type !== "usage") return;
    const { model, input, output, cacheRead, cacheWrite } = signal.usage;
    const row = [isoTime(), uuid, path, provider, model, input, output, cacheRead, cacheWrite];
    store.run("INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", ...row);
  },
});
