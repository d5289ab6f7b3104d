import { type Actor, actorRef, notAnActor, readActor } from "../actor.js";
import { TOOL_SURFACES } from "../capabilities/tool-names.js";
import type { Risk, SideEffect, Surface } from "../capabilities/traits.js";
import { assertValid } from "../config/rules.js";
import { failure } from "../errors.js";
import { ALLOW, type Stance } from "../policies/decisions.js";
import { evaluatePolicies, verdictOf } from "../policies/evaluate.js";
import type { AgentPolicy } from "../policies/policy.js";
import { ANY_INPUT, inputJsonSchema, type JsonSchema } from "../schemas/json-schema.js";
import { sha256 } from "../values/fingerprint.js";
import { isThenable } from "../values/kinds.js";
import { type DescribeOptions, type DiscoveryScope, describeOptionsRule, surfaceRule } from "./call-options.js";
import type { Governed, Kernel } from "./kernel.js";
import { bounded, cancelled } from "./waiting.js";

/** A capability as one actor may know of it. Descriptors are frozen, and shared between listings. */
export interface CapabilityDescriptor {
  readonly id: string;
  readonly description: string;
  readonly inputSchema: JsonSchema;
  readonly sideEffect: SideEffect;
  readonly risk: Risk;
  readonly tags: readonly string[];
  readonly requiresApproval: boolean;
}

const descriptors = {
  open: new WeakMap<Governed, CapabilityDescriptor>(),
  gated: new WeakMap<Governed, CapabilityDescriptor>(),
};

/** Only a model needs JSON: elsewhere, an input with no JSON form is listed as taking anything. */
function schemaOn(surface: Surface, capability: Governed): JsonSchema | undefined {
  try {
    return inputJsonSchema(capability);
  } catch (error) {
    if (TOOL_SURFACES.some((modelSurface) => modelSurface === surface)) throw error;
    return undefined;
  }
}

function descriptorOf(capability: Governed, surface: Surface, requiresApproval: boolean): CapabilityDescriptor {
  const cache = requiresApproval ? descriptors.gated : descriptors.open;
  const known = cache.get(capability);
  if (known) return known;
  const { id, meta } = capability;
  const { description, sideEffect, risk, tags } = meta;
  const converted = schemaOn(surface, capability);
  const inputSchema = converted ?? ANY_INPUT;
  const descriptor = Object.freeze({ id, description, inputSchema, sideEffect, risk, tags, requiresApproval });
  if (converted) cache.set(capability, descriptor);
  return descriptor;
}

function withinScope(exposed: readonly Governed[], { tags, ids }: DiscoveryScope = {}): readonly Governed[] {
  if (!tags && !ids) return exposed;
  const wantedIds = new Set(ids);
  const wantedTags = new Set(tags);
  return exposed.filter(({ id, meta }) => wantedIds.has(id) || meta.tags.some((tag) => wantedTags.has(tag)));
}

/** The verdict of discovery on each candidate, and how often each shadow policy disagreed with listing one. */
async function judgeAll(
  kernel: Kernel,
  candidates: readonly Governed[],
  surface: Surface,
  actor: Actor,
  options: DescribeOptions,
) {
  const { policyConcurrency, policyTimeoutMs, discoveryBudgetMs } = kernel.defaults;
  const { context = {}, signal } = options;
  const verdicts = new Array<Stance>(candidates.length).fill(ALLOW);
  const shadowed = new Map<string, number>();
  let next = 0;

  async function work(): Promise<void> {
    while (next < candidates.length) {
      const index = next++;
      const {
        policies: { discovery: policies },
        summary,
      } = candidates[index] as Governed;
      if (policies.length === 0) continue;
      const request = Object.freeze({ phase: "discovery", capability: summary, surface, actor, context } as const);
      const evaluating = evaluatePolicies(policies, request, policyTimeoutMs);
      const stances = isThenable(evaluating) ? await evaluating : evaluating;
      verdicts[index] = verdictOf(policies, stances);
      for (let position = 0; position < policies.length; position++) {
        const { name, shadow } = policies[position] as AgentPolicy;
        if (shadow && stances[position]?.type !== "allow") shadowed.set(name, (shadowed.get(name) ?? 0) + 1);
      }
    }
  }

  const workers: Promise<void>[] = [];
  while (workers.length < policyConcurrency && next < candidates.length) workers.push(work());
  try {
    await bounded(Promise.all(workers), {
      ms: discoveryBudgetMs,
      signal,
      onTimeout: () => failure("TIMEOUT", "discovery", { publicMessage: "Listing timed out.", retryable: true }),
      onAbort: () => cancelled("discovery", signal),
    });
  } finally {
    next = candidates.length;
  }
  return { verdicts, shadowed };
}

let lastListing = { listed: [] as readonly CapabilityDescriptor[], digest: sha256("") };

/** One listing is usually the same as the last, and comparing is far cheaper than hashing. */
function digestOf(listed: readonly CapabilityDescriptor[]): string {
  const last = lastListing.listed;
  if (listed.length !== last.length || listed.some((descriptor, index) => descriptor !== last[index])) {
    lastListing = { listed: [...listed], digest: sha256(listed.map(({ id }) => id).join("\n")) };
  }
  return lastListing.digest;
}

export async function describe(kernel: Kernel, surface: Surface, options: DescribeOptions) {
  assertValid("surface", surface, surfaceRule);
  assertValid("describe options", options, describeOptionsRule);
  const actor = readActor(options.actor);
  if (!actor) throw notAnActor();
  if (options.signal?.aborted) throw cancelled("discovery", options.signal);

  const candidates = withinScope(kernel.exposed[surface], options.scope);
  const { verdicts, shadowed } = await judgeAll(kernel, candidates, surface, actor, options);
  const listed: CapabilityDescriptor[] = [];
  candidates.forEach((capability, index) => {
    const type = verdicts[index]?.type;
    if (type === "require-approval") listed.push(descriptorOf(capability, surface, true));
    else if (type === "allow")
      listed.push(descriptorOf(capability, surface, capability.meta.approval?.required === true));
  });
  const fault = verdicts.find((verdict) => verdict.type === "failed");
  if (fault) kernel.background.report("A discovery policy failed, so what it judges is not listed", fault.cause);

  if (kernel.audit.enabled) {
    kernel.audit.emit(
      "capabilities.discovered",
      { surface, actor: actorRef(actor), correlationId: options.correlationId },
      {
        count: listed.length,
        surface,
        digest: digestOf(listed),
        ...(kernel.audit.options.verbose && { ids: listed.map(({ id }) => id) }),
        ...(shadowed.size > 0 && { shadowed: Object.fromEntries(shadowed) }),
      },
    );
  }
  return listed;
}
