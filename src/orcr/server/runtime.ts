import {
  type ApprovalRecord,
  type AuditEvent,
  createAgentRuntime,
  createCapabilityRegistry,
} from "../../core/index.js";
import { untyped } from "../../core/internal.js";
import { type AgentStore, createSqliteStore } from "../../stores/sqlite.js";
import { environmentError, messageOf } from "../contract/errors.js";
import { methodSpecs } from "../contract/index.js";
import type { AccessChecks, Procedures } from "../contract/procedures.js";
import { tools } from "../features/approvals/tools.js";
import type { Settings } from "../system/config/settings.js";
import type { Log } from "../system/log.js";
import { damageIn, storeDamaged } from "../system/store/damage.js";
import { callerPolicy } from "./access.js";
import { createRouter } from "./router.js";

export async function openRecords(path: string): Promise<AgentStore> {
  try {
    return await createSqliteStore({ path, drainMs: 5000 });
  } catch (error) {
    const message = messageOf(error);
    if (message.includes("schema version")) {
      throw environmentError("unsupported_version", `${path} was written by a newer orcr. Upgrade this one.`);
    }
    throw /is not an orpc-agent store/.test(message)
      ? storeDamaged(path, "not a store")
      : (damageIn(path, error) ?? error);
  }
}

interface RuntimeDependencies {
  settings: Settings;
  log: Log;
  records: AgentStore;
  checks: AccessChecks;
  procedures(): Procedures;
  onDecision(approvalId: string): Promise<void>;
  /** Whether an approval's request has been answered outside orcr, so that nobody else may decide it. */
  isAnswered(approval: ApprovalRecord): boolean;
}

/** The governance runtime that every call to the server, and every tool call of an agent, passes through. */
export function createRuntime({
  settings,
  log,
  records,
  checks,
  procedures,
  onDecision,
  isAnswered,
}: RuntimeDependencies) {
  const router = createRouter(procedures, [callerPolicy(checks, settings)]);
  const routine = new Set<string>(methodSpecs.flatMap(([method, spec]) => (spec.routine ? method : [])));
  const matters = ({ type, capabilityId = "" }: AuditEvent) =>
    type === "capability.denied" || !routine.has(capabilityId);
  const runtime = createAgentRuntime({
    registry: createCapabilityRegistry({ ...router, tool: tools }),
    approvals: {
      coordinator: records.approvals,
      onDecision: ({ id }) => onDecision(id),
      authorize: (approval) => !isAnswered(approval),
    },
    // The store's own traits come along, so that a decision is on disk before it is acted on.
    audit: Object.assign((event: AuditEvent) => (matters(event) ? records.audit(event) : undefined), records.audit),
    onError: (error) => log.error(error.message, error.cause),
  });
  return untyped(runtime);
}
