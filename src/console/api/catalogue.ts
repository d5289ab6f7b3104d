import type { AgentPolicy, Capability } from "../../core/index.js";
import { flattenPolicies } from "../../core/internal.js";
import { type Gate, gatesOf } from "../../inventory/gates.js";
import { capabilityEntry, runtimeEntry } from "../../inventory/snapshot.js";
import type { Viewer } from "../viewer.js";
import { procedure } from "./base.js";
import { requestsOf } from "./requests.js";

/** A policy is a function, so this is only what its own text gives away. */
const namesApproval = ({ shadow, evaluate }: AgentPolicy) =>
  !shadow && /requireApproval|require-approval/.test(String(evaluate));

/** What is known of a policy asking for approval: from its code, or else from a request that it caused. */
async function askingGates(viewer: Viewer, { id, meta }: Capability): Promise<Gate[]> {
  if (meta.approval?.required) return [];
  const policies = [...viewer.runtime.inspect().policies, ...flattenPolicies(meta.policies ?? [])];
  const names = policies.filter(namesApproval).map(({ name }) => name);
  if (names.length > 0) return [{ kind: "approval", text: `may be asked for by ${names.join(", ")}` }];
  if (policies.length === 0) return [];
  for await (const { items } of viewer.scan(requestsOf(viewer, { capabilityId: id, order: "newest" }), { budget: 1 })) {
    if (items.length > 0) return [{ kind: "approval", text: "may be asked for by a policy, as it has been before" }];
  }
  return [];
}

export const catalogue = procedure.handler(async ({ context: { viewer } }) => {
  const runtime = runtimeEntry(viewer.runtime);
  const entries = [];
  for (const capability of await viewer.allowed("capability.view", viewer.runtime.registry.capabilities())) {
    const entry = capabilityEntry(capability);
    const { id, description, risk, sideEffect, tags, surfaces } = entry;
    const gates = [...gatesOf(entry, runtime), ...(await askingGates(viewer, capability))];
    entries.push({ id, description, risk, sideEffect, tags, surfaces, gates });
  }
  return entries;
});
