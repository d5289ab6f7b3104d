// Someone who is attached holds a lease and renews it. If their process dies, the lease runs out by itself.
import type { Agents } from "./agents.js";
import { isActive } from "./record.js";

export function renewLease({ roster, settings }: Agents, uuid: string, lease: string): void {
  const record = roster.get(uuid);
  if (!isActive(record)) return;
  roster.update(uuid, { leases: { ...record.leases, [lease]: Date.now() + settings.ms("attach_lease_ttl") } });
}

function dropLeases(agents: Agents, uuid: string, isOver: (lease: string, until: number) => boolean): void {
  const held = Object.entries(agents.roster.get(uuid).leases ?? {});
  const left = held.filter(([lease, until]) => !isOver(lease, until));
  if (left.length === held.length) return;
  agents.roster.update(uuid, { leases: Object.fromEntries(left), detachedAt: Date.now() });
  agents.tidy(uuid);
}

export const releaseLease = (agents: Agents, uuid: string, lease: string) =>
  dropLeases(agents, uuid, (id) => id === lease);

export const expireLeases = (agents: Agents, uuid: string) =>
  dropLeases(agents, uuid, (_, until) => until <= Date.now());
