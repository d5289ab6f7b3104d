import {
  type AgentRuntime,
  type AuditEvent,
  createAgentRuntime,
  createCapabilityRegistry,
  untyped,
} from "../../core/index.js";
import { type AgentStore, createSqliteStore } from "../../stores/sqlite.js";
import type { Context } from "../api/base.js";
import { router } from "../api/router.js";
import type { Caller } from "../contract/caller.js";
import { environmentError, invalidRequest, messageOf } from "../contract/errors.js";
import { subjectPolicy } from "../features/approvals/subject.js";
import { tools } from "../features/approvals/tools.js";
import { damageIn, storeDamaged } from "../system/store/damage.js";
import { callerPolicy } from "./access.js";
import type { Server } from "./server.js";

/** The context of a call that the server makes on a caller's behalf, with no connection behind it. */
export const contextFor = (server: Server, caller: Caller): Context => ({
  server,
  caller,
  env: {},
  subscribe() {
    throw invalidRequest("This call has no connection to send events on.");
  },
});

async function openRecords(path: string): Promise<AgentStore> {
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

/** The governance runtime that every call to the server, and every tool call of an agent, passes through. */
export async function createRuntime(server: Server): Promise<{ runtime: AgentRuntime; records: AgentStore }> {
  const records = await openRecords(server.home.records);
  const registry = createCapabilityRegistry({ ...router, tool: tools });
  const reads = registry.capabilities().filter(({ meta }) => meta.sideEffect === "read" && meta.expose.direct);
  // Listings and heartbeats would bury the changes, so only a refusal of one is kept.
  const routine = new Set(["agent.heartbeat", ...reads.map(({ id }) => id)]);
  const matters = ({ type, capabilityId = "" }: AuditEvent) =>
    type === "capability.denied" || !routine.has(capabilityId);
  const runtime = createAgentRuntime({
    registry,
    policies: [callerPolicy, subjectPolicy],
    approvals: { coordinator: records.approvals, onDecision: ({ id }) => server.inbox.settle(id) },
    audit: (event) => (matters(event) ? records.audit(event) : undefined),
    onError: (error) => server.log.error(error.message, error.cause),
  });
  return { runtime: untyped(runtime), records };
}
