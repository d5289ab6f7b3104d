import { type Dialect, StoreError } from "./database.js";
import { approvalsToVersion2 } from "./version-2/approvals.js";
import { auditToVersion2 } from "./version-2/audit.js";

export const IS_OPEN = "status IN ('pending', 'approved')";
const IN_AUDIT_ORDER = "at, writer, seq";
const IN_REQUEST_ORDER = "requested_at, serial";

/** Entry `n` takes the schema from version `n` to `n + 1`. One that has been released never changes. */
const MIGRATIONS: readonly ((dialect: Dialect) => string)[] = [
  ({ serial, key, clustered }) => `
    CREATE TABLE orpc_agent_approvals (
      serial ${serial},
      id ${key} NOT NULL UNIQUE,
      request_key ${key} NOT NULL,
      actor_id ${key} NOT NULL,
      actor_kind ${key} NOT NULL,
      capability_id ${key} NOT NULL,
      correlation_id ${key},
      requested_at double precision NOT NULL,
      expires_at double precision NOT NULL,
      status ${key} NOT NULL,
      decisions text NOT NULL,
      request text NOT NULL
    );
    CREATE INDEX orpc_agent_approvals_time ON orpc_agent_approvals (${IN_REQUEST_ORDER});
    CREATE INDEX orpc_agent_approvals_status ON orpc_agent_approvals (status, ${IN_REQUEST_ORDER});
    CREATE INDEX orpc_agent_approvals_actor_id ON orpc_agent_approvals (actor_id, ${IN_REQUEST_ORDER});
    CREATE INDEX orpc_agent_approvals_capability_id ON orpc_agent_approvals (capability_id, ${IN_REQUEST_ORDER});
    CREATE INDEX orpc_agent_approvals_correlation_id ON orpc_agent_approvals (correlation_id, ${IN_REQUEST_ORDER})
      WHERE correlation_id IS NOT NULL;
    CREATE INDEX orpc_agent_approvals_request ON orpc_agent_approvals (request_key) WHERE ${IS_OPEN};
    CREATE INDEX orpc_agent_approvals_expiry ON orpc_agent_approvals (expires_at) WHERE ${IS_OPEN};
    CREATE INDEX orpc_agent_approvals_pending ON orpc_agent_approvals (actor_id, actor_kind, expires_at)
      WHERE status = 'pending';

    CREATE TABLE orpc_agent_counters (
      key ${key} PRIMARY KEY,
      used double precision NOT NULL,
      ends_at double precision NOT NULL
    ) ${clustered};
    CREATE INDEX orpc_agent_counters_end ON orpc_agent_counters (ends_at);
    CREATE TABLE orpc_agent_charges (
      key ${key} NOT NULL,
      ends_at double precision NOT NULL,
      cost double precision NOT NULL,
      PRIMARY KEY (key, ends_at)
    ) ${clustered};

    CREATE TABLE orpc_agent_writers (
      writer integer PRIMARY KEY,
      seq bigint NOT NULL,
      hash text NOT NULL,
      pruned_seq bigint NOT NULL,
      pruned_hash text NOT NULL
    );
    CREATE TABLE orpc_agent_audit (
      writer integer NOT NULL,
      seq bigint NOT NULL,
      at bigint NOT NULL,
      type ${key} NOT NULL,
      surface ${key} NOT NULL,
      actor_id ${key} NOT NULL,
      actor_kind ${key} NOT NULL,
      capability_id ${key},
      execution_id ${key},
      correlation_id ${key},
      input_hash text,
      approval_id ${key},
      data text NOT NULL,
      verbatim text,
      previous text NOT NULL,
      hash text NOT NULL,
      PRIMARY KEY (writer, seq)
    ) ${clustered};
    CREATE INDEX orpc_agent_audit_at ON orpc_agent_audit (${IN_AUDIT_ORDER});
    CREATE INDEX orpc_agent_audit_type ON orpc_agent_audit (type, ${IN_AUDIT_ORDER});
    CREATE INDEX orpc_agent_audit_surface ON orpc_agent_audit (surface, ${IN_AUDIT_ORDER});
    CREATE INDEX orpc_agent_audit_actor_id ON orpc_agent_audit (actor_id, ${IN_AUDIT_ORDER});
    CREATE INDEX orpc_agent_audit_capability_id ON orpc_agent_audit (capability_id, ${IN_AUDIT_ORDER});
    CREATE INDEX orpc_agent_audit_execution_id ON orpc_agent_audit (execution_id, ${IN_AUDIT_ORDER});
    CREATE INDEX orpc_agent_audit_correlation_id ON orpc_agent_audit (correlation_id, ${IN_AUDIT_ORDER})
      WHERE correlation_id IS NOT NULL;
    CREATE INDEX orpc_agent_audit_approval_id ON orpc_agent_audit (approval_id, ${IN_AUDIT_ORDER})
      WHERE approval_id IS NOT NULL;
  `,
  (dialect) => approvalsToVersion2(dialect) + auditToVersion2(dialect),
];

export const SCHEMA_VERSION = MIGRATIONS.length;
export const VERSION_TABLE = "orpc_agent_schema";
export const CREATE_VERSION_TABLE = `CREATE TABLE IF NOT EXISTS ${VERSION_TABLE} (version integer PRIMARY KEY);`;
export const SELECT_VERSION = `SELECT coalesce(max(version), 0) AS version FROM ${VERSION_TABLE}`;

/** The script for each version, which also records that it has run. */
export const migrations = (dialect: Dialect): string[] =>
  MIGRATIONS.map((script, index) => `${script(dialect)} INSERT INTO ${VERSION_TABLE} VALUES (${index + 1});`);

/** Refuses a schema from a later release, and for a reader any that would need migrating. */
export function assertUsableVersion(place: string, version: number, readOnly: boolean): void {
  if (version > SCHEMA_VERSION) {
    const known = `this release knows ${SCHEMA_VERSION}`;
    throw new StoreError(`${place} has schema version ${version}, and ${known}. Upgrade orpc-agent.`);
  }
  if (!readOnly || version === SCHEMA_VERSION) return;
  if (version === 0) throw new StoreError(`${place} holds no orpc-agent store.`);
  throw new StoreError(`${place} has schema version ${version}. Open it once for writing, which migrates it.`);
}
