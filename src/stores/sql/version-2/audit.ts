import type { Dialect } from "../database.js";

export const auditToVersion2 = ({ key }: Dialect): string => `
    ALTER TABLE orpc_agent_audit ADD COLUMN tenant ${key};
  `;
