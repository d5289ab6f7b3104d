import type { Dialect } from "../database.js";

/** Without its `\u` escapes, of which Postgres refuses some, a vote still has its time. */
const DECISIONS = String.raw`replace(replace(decisions, '\\', ''), '\u', 'u')`;

export const approvalsToVersion2 = ({ key, items, clustered }: Dialect): string => `
    ALTER TABLE orpc_agent_approvals ADD COLUMN tenant ${key};
    ALTER TABLE orpc_agent_approvals ADD COLUMN tool_call_id ${key};
    ALTER TABLE orpc_agent_approvals ADD COLUMN ended_at double precision;
    ALTER TABLE orpc_agent_approvals ADD COLUMN due_at double precision;
    ALTER TABLE orpc_agent_approvals ADD COLUMN revision integer NOT NULL DEFAULT 0;
    ALTER TABLE orpc_agent_approvals ADD COLUMN progress text;
    UPDATE orpc_agent_approvals SET
      ended_at = CASE status WHEN 'pending' THEN NULL WHEN 'expired' THEN expires_at ELSE coalesce(
        (SELECT max(CAST(value->>'decidedAt' AS double precision)) FROM ${items(DECISIONS)}), requested_at) END,
      due_at = CASE status WHEN 'pending' THEN expires_at WHEN 'approved' THEN requested_at END,
      progress = CASE WHEN status NOT IN ('pending', 'approved') THEN '{"isTold":true}' END;
    CREATE INDEX orpc_agent_approvals_tenant ON orpc_agent_approvals (tenant, requested_at, serial)
      WHERE tenant IS NOT NULL;
    CREATE INDEX orpc_agent_approvals_tenant_status ON orpc_agent_approvals (tenant, status, requested_at, serial)
      WHERE tenant IS NOT NULL;
    CREATE INDEX orpc_agent_approvals_tool_call_id ON orpc_agent_approvals (tool_call_id, requested_at, serial)
      WHERE tool_call_id IS NOT NULL;
    CREATE INDEX orpc_agent_approvals_ended ON orpc_agent_approvals (ended_at, serial) WHERE ended_at IS NOT NULL;
    CREATE INDEX orpc_agent_approvals_tenant_ended ON orpc_agent_approvals (tenant, ended_at, serial)
      WHERE tenant IS NOT NULL AND ended_at IS NOT NULL;
    CREATE INDEX orpc_agent_approvals_due ON orpc_agent_approvals (due_at) WHERE due_at IS NOT NULL;

    CREATE TABLE orpc_agent_pruned_approvals (
      id ${key} PRIMARY KEY,
      serial bigint NOT NULL,
      requested_at double precision NOT NULL,
      ended_at double precision,
      pruned_at double precision NOT NULL
    ) ${clustered};
    CREATE INDEX orpc_agent_pruned_approvals_time ON orpc_agent_pruned_approvals (pruned_at);
  `;
