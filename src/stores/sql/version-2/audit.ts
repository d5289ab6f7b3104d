import type { Dialect } from "../database.js";

export const auditToVersion2 = ({ key }: Dialect): string => `
    ALTER TABLE orpc_agent_audit ADD COLUMN tenant ${key};
    CREATE INDEX orpc_agent_audit_tenant ON orpc_agent_audit (tenant, at, writer, seq) WHERE tenant IS NOT NULL;
    CREATE TABLE orpc_agent_pruned_writers (
      first_writer integer NOT NULL,
      last_writer integer NOT NULL,
      pruned_rows bigint NOT NULL,
      PRIMARY KEY (first_writer, last_writer)
    );
  `;
