import type { ApprovalChange, ApprovalCoordinator, StoredApproval } from "./coordinator.js";
import type { ApprovalFilter } from "./record.js";
import { approvalTransitions as transitions } from "./transitions.js";

const MAX_FINISHED = 1000;
const MAX_FINISHED_CHARACTERS = 32 * 2 ** 20;

const actorKey = ({ actor }: StoredApproval) => `${actor.kind}:${actor.id}`;
const weight = ({ input, rawInput }: StoredApproval) => input.length + rawInput.length;

const matches = (approval: StoredApproval, { status, capabilityId, actorId, correlationId }: ApprovalFilter) =>
  (status === undefined || approval.status === status) &&
  (capabilityId === undefined || approval.capabilityId === capabilityId) &&
  (actorId === undefined || approval.actor.id === actorId) &&
  (correlationId === undefined || approval.correlationId === correlationId);

/** Keeps approvals until the process ends. Of the finished ones it remembers the latest 1,000, up to 32 MiB. */
export function createInMemoryApprovalCoordinator(): ApprovalCoordinator {
  const byId = new Map<string, StoredApproval>();
  const openByRequest = new Map<string, string>();
  const pendingByActor = new Map<string, Set<string>>();
  const finished: StoredApproval[] = [];
  let finishedCharacters = 0;
  let createsUntilExpiry = 0;
  /** The ids in order of request, kept until the next is made, so that a later page costs no more than the first. */
  let order: { ids: string[]; places: Map<string | undefined, number> } | undefined;

  function finish(approval: StoredApproval): void {
    openByRequest.delete(approval.requestKey);
    finished.push(approval);
    finishedCharacters += weight(approval);
    while (finished.length > MAX_FINISHED || (finishedCharacters > MAX_FINISHED_CHARACTERS && finished.length > 1)) {
      const oldest = finished.shift() as StoredApproval;
      finishedCharacters -= weight(oldest);
      byId.delete(oldest.id);
    }
  }

  function update(before: StoredApproval, approval: StoredApproval): StoredApproval {
    if (approval === before) return approval;
    byId.set(approval.id, approval);
    if (approval.status === "pending") return approval;
    const pending = pendingByActor.get(actorKey(approval));
    if (pending?.delete(approval.id) && pending.size === 0) pendingByActor.delete(actorKey(approval));
    if (!transitions.isOpen(approval)) finish(approval);
    return approval;
  }

  function read(id: string | undefined, now: number): StoredApproval | undefined {
    const approval = id === undefined ? undefined : byId.get(id);
    return approval && update(approval, transitions.at(approval, now));
  }

  function change(id: string, transition: (approval: StoredApproval) => ApprovalChange): ApprovalChange | undefined {
    const before = byId.get(id);
    if (!before) return undefined;
    const result = transition(before);
    update(before, result.approval);
    return result;
  }

  /** Finishes the requests that expired with nobody looking. `create` does so seldom enough to pay a constant. */
  function expire(now: number): void {
    for (const id of openByRequest.values()) read(id, now);
    createsUntilExpiry = Math.max(100, openByRequest.size >> 1);
  }

  function inOrder() {
    const ids = [...byId.values()].sort((a, b) => a.requestedAt - b.requestedAt).map(({ id }) => id);
    return { ids, places: new Map<string | undefined, number>(ids.map((id, place) => [id, place])) };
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
      order = undefined;
      byId.set(approval.id, approval);
      openByRequest.set(approval.requestKey, approval.id);
      pendingByActor.set(actorKey(approval), pending.add(approval.id));
      return { outcome: "created", approval };
    },
    get: async (id, now) => read(id, now),
    async list(filter, now) {
      if (filter.after === undefined) expire(now);
      order ??= inOrder();
      const { ids, places } = order;
      const [step, outside] = filter.order === "newest" ? [-1, ids.length] : [1, -1];
      const { limit = Infinity } = filter;
      const found: StoredApproval[] = [];
      for (
        let place = (places.get(filter.after) ?? outside) + step;
        ids[place] && found.length < limit;
        place += step
      ) {
        const approval = read(ids[place], now);
        if (approval && matches(approval, filter)) found.push(approval);
      }
      return found;
    },
    decide: async (id, decision) => change(id, (approval) => transitions.decide(approval, decision)),
    cancel: async (id, now) => change(id, (approval) => transitions.cancel(approval, now)),
    consume: async (id, now) => change(id, (approval) => transitions.consume(approval, now)),
  };
}
