// Someone who is attached holds a lease and renews it. If their process dies, the lease runs out by itself.
import type { Fleet } from "./fleet.js";
import { isActive } from "./record.js";

export function renewLease({ roster, settings }: Fleet, uuid: string, lease: string): void {
  const record = roster.get(uuid);
  if (!isActive(record)) return;
  roster.update(uuid, { leases: { ...record.leases, [lease]: Date.now() + settings.ms("attach_lease_ttl") } });
}

function dropLeases(fleet: Fleet, uuid: string, isOver: (lease: string, until: number) => boolean): void {
  const held = Object.entries(fleet.roster.get(uuid).leases ?? {});
  const left = held.filter(([lease, until]) => !isOver(lease, until));
  if (left.length === held.length) return;
  fleet.roster.update(uuid, { leases: Object.fromEntries(left), detachedAt: Date.now() });
  fleet.tidy(uuid);
}

export const releaseLease = (fleet: Fleet, uuid: string, lease: string) =>
  dropLeases(fleet, uuid, (id) => id === lease);

export const expireLeases = (fleet: Fleet, uuid: string) => dropLeases(fleet, uuid, (_, until) => until <= Date.now());
