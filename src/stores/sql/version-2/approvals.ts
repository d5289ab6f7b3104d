import type { Dialect } from "../database.js";

export const approvalsToVersion2 = ({ key }: Dialect): string => `
    ALTER TABLE orpc_agent_approvals ADD COLUMN tenant ${key};
    CREATE INDEX orpc_agent_approvals_tenant ON orpc_agent_approvals (tenant, requested_at, serial)
      WHERE tenant IS NOT NULL;
  `;
