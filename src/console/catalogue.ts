import { gatesOf } from "../inventory/gates.js";
import { capabilityEntry, runtimeEntry } from "../inventory/snapshot.js";
import type { Visit } from "./visit.js";
import type { CatalogueEntry } from "./wire.js";

export async function listCapabilities(visit: Visit): Promise<CatalogueEntry[]> {
  const capabilities = await visit.allowed("capability.view", visit.runtime.registry.capabilities());
  const runtime = runtimeEntry(visit.runtime);
  return capabilities.map(capabilityEntry).map((entry) => {
    const { id, description, risk, sideEffect, tags, surfaces } = entry;
    return { id, description, risk, sideEffect, tags, surfaces, gates: gatesOf(entry, runtime) };
  });
}
