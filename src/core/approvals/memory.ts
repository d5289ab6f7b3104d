import type { ApprovalChange, ApprovalCoordinator, ApprovalTransition, StoredApproval } from "./coordinator.js";
import { ApprovalOrder } from "./memory-order.js";
import type { ApprovalFilter } from "./record.js";
import { approvalTransitions as transitions } from "./transitions.js";

const MAX_FINISHED = 1000;
const MAX_FINISHED_CHARACTERS = 32 * 2 ** 20;

const actorKey = ({ actor }: StoredApproval) => `${actor.kind}:${actor.id.length}:${actor.id}:${actor.tenant ?? ""}`;

function weight({ input, rawInput, progress }: StoredApproval): number {
  const outcome = progress?.outcome;
  return input.length + rawInput.length + (outcome?.status === "completed" ? (outcome.output?.length ?? 0) : 0);
}

const isRunning = ({ status, progress }: StoredApproval) => status === "consumed" && !progress?.outcome;

function matches(approval: StoredApproval, filter: ApprovalFilter): boolean {
  const meets = (wanted: string | undefined, value: string | undefined) => wanted === undefined || wanted === value;
  return (
    meets(filter.status, approval.status) &&
    meets(filter.capabilityId, approval.capabilityId) &&
    meets(filter.actorId, approval.actor.id) &&
    meets(filter.tenant, approval.actor.tenant) &&
    meets(filter.correlationId, approval.correlationId) &&
    meets(filter.toolCallId, approval.toolCallId)
  );
}

/** Keeps approvals until the process ends. Of the finished ones it remembers the latest 1,000, up to 32 MiB. */
export function createInMemoryApprovalCoordinator(): ApprovalCoordinator {
  const byId = new Map<string, StoredApproval>();
  const openByRequest = new Map<string, string>();
  const pendingByActor = new Map<string, Set<string>>();
  const dueTimes = new Map<string, number>();
  const order = new ApprovalOrder();
  /** The ids of those that are neither open nor running, oldest first, with their weights. */
  const finished = new Map<string, number>();
  const oldestFinished = finished.entries();
  let finishedCharacters = 0;
  let createsUntilExpiry = 0;

  function keepFinished(approval: StoredApproval): void {
    finishedCharacters += weight(approval) - (finished.get(approval.id) ?? 0);
    finished.set(approval.id, weight(approval));
    while (finished.size > MAX_FINISHED || (finishedCharacters > MAX_FINISHED_CHARACTERS && finished.size > 1)) {
      const [id, characters] = oldestFinished.next().value as [string, number];
      finishedCharacters -= characters;
      for (const index of [finished, byId, dueTimes]) index.delete(id);
      order.forget(id);
    }
  }

  function store(approval: StoredApproval): StoredApproval {
    const { id, requestKey, status } = approval;
    const before = byId.get(id);
    if (approval === before) return approval;
    byId.set(id, approval);
    if (!before || before.endedAt !== approval.endedAt) order.keep(approval);
    const dueAt = transitions.dueAt(approval);
    if (dueAt === undefined) dueTimes.delete(id);
    else dueTimes.set(id, dueAt);

    const pending =
      before?.status === "pending" && status !== "pending" ? pendingByActor.get(actorKey(approval)) : undefined;
    if (pending?.delete(id) && pending.size === 0) pendingByActor.delete(actorKey(approval));
    if (transitions.isOpen(approval)) {
      if (!openByRequest.has(requestKey)) openByRequest.set(requestKey, id);
      // It may have been taken for lost, and then given back.
      finishedCharacters -= finished.get(id) ?? 0;
      finished.delete(id);
    } else {
      if (openByRequest.get(requestKey) === id) openByRequest.delete(requestKey);
      if (!isRunning(approval)) keepFinished(approval);
    }
    return approval;
  }

  function read(id: string | undefined, now: number): StoredApproval | undefined {
    const approval = id === undefined ? undefined : byId.get(id);
    return approval && store(transitions.at(approval, now));
  }

  function update(id: string, transition: ApprovalTransition): ApprovalChange | undefined {
    const before = byId.get(id);
    const change = before && transition(before);
    if (change) store(change.approval);
    return change;
  }

  /** Finishes the requests that expired with nobody looking. `create` does so seldom enough to pay a constant. */
  function expire(now: number): void {
    for (const [id, dueAt] of dueTimes) if (dueAt <= now) read(id, now);
    createsUntilExpiry = Math.max(100, dueTimes.size >> 1);
  }

  function list(filter: ApprovalFilter, now: number): StoredApproval[] {
    if (filter.after === undefined) expire(now);
    const found: StoredApproval[] = [];
    for (const id of order.ids(filter.order ?? "oldest", filter.after)) {
      const approval = read(id, now);
      if (approval && matches(approval, filter) && found.push(approval) === filter.limit) break;
    }
    return found;
  }

  return {
    async create(approval, { maxPending }) {
      const now = approval.requestedAt;
      if (createsUntilExpiry-- === 0) expire(now);
      const existing = read(openByRequest.get(approval.requestKey), now);
      if (existing && transitions.isOpen(existing)) return { outcome: "existing", approval: existing };

      const pending = pendingByActor.get(actorKey(approval)) ?? new Set();
      if (pending.size >= maxPending) {
        let nextExpiryAt = Infinity;
        for (const id of pending) nextExpiryAt = Math.min(nextExpiryAt, read(id, now)?.expiresAt ?? Infinity);
        if (pending.size >= maxPending) return { outcome: "too-many", nextExpiryAt };
      }
      pendingByActor.set(actorKey(approval), pending.add(approval.id));
      return { outcome: "created", approval: store(approval) };
    },
    get: async (id, now) => read(id, now),
    list: async (filter, now) => list(filter, now),
    count: async (filter, now) => list(filter, now).length,
    decide: async (id, decision) => update(id, (approval) => transitions.decide(approval, decision)),
    cancel: async (id, now) => update(id, (approval) => transitions.cancel(approval, now)),
    consume: async (id, now, progress) => update(id, (approval) => transitions.consume(approval, now, progress)),
    update: async (id, transition) => update(id, transition),
    async due(now) {
      const due = [...dueTimes].filter(([, dueAt]) => dueAt <= now).sort(([, a], [, b]) => a - b);
      return due.flatMap(([id]) => read(id, now) ?? []);
    },
  };
}
