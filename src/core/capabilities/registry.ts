import * as is from "../config/rules.js";
import { type Capability, type Collected, collectCapabilities } from "./collect.js";
import type { UnknownRouter } from "./inference.js";
import { type ProcedureHandler, withHandler } from "./orpc.js";
import { RISKS, type Risk, SIDE_EFFECTS, type SideEffect, SURFACES, type Surface } from "./traits.js";

/** A capability must meet every field given, and any one value of a list. */
export interface CapabilityQuery {
  ids?: readonly string[];
  tags?: readonly string[];
  surface?: Surface;
  sideEffect?: SideEffect | readonly SideEffect[];
  risk?: Risk | readonly Risk[];
}

export interface RegistryInspection {
  capabilities: readonly Capability[];
  /** Ids of the procedures that have no `meta.agent`. */
  excluded: string[];
  /** Ids of the capabilities that no surface can reach. */
  unexposed: string[];
}

export interface CapabilityRegistry<TRouter = UnknownRouter> {
  /** Carries the router's type; never set. */
  readonly "~router"?: TRouter;
  ids(): string[];
  get(id: string): Capability | undefined;
  capabilities(): readonly Capability[];
  filter(by: CapabilityQuery | ((capability: Capability) => boolean)): CapabilityRegistry<TRouter>;
  inspect(): RegistryInspection;
}

export const registryRule = is.satisfying(
  (value) => is.withMethods("get", "capabilities", "inspect")(value, "").length === 0,
  "the result of createCapabilityRegistry(router)",
);

const someOf =
  (names: readonly string[]): is.Rule =>
  (value, at) =>
    [value].flat().flatMap((name) => is.oneOf(names)(name, at));

const queryRule = is.shape({
  ids: is.listOf(is.text),
  tags: is.listOf(is.text),
  surface: is.oneOf(SURFACES),
  sideEffect: someOf(SIDE_EFFECTS),
  risk: someOf(RISKS),
});

function matching(query: CapabilityQuery): (capability: Capability) => boolean {
  is.assertValid("capability query", query, queryRule);
  const { tags, surface, sideEffect, risk } = query;
  const ids = query.ids && new Set(query.ids);
  return ({ id, meta }) =>
    (!ids || ids.has(id)) &&
    (!tags || tags.some((tag) => meta.tags.includes(tag))) &&
    (!surface || meta.expose[surface] === true) &&
    (!sideEffect || [sideEffect].flat().includes(meta.sideEffect)) &&
    (!risk || [risk].flat().includes(meta.risk));
}

function registryOf<TRouter>({ capabilities, excluded }: Collected): CapabilityRegistry<TRouter> {
  Object.freeze(capabilities);
  const byId = new Map(capabilities.map((capability) => [capability.id, capability]));
  return Object.freeze<CapabilityRegistry<TRouter>>({
    ids: () => [...byId.keys()],
    get: (id) => byId.get(id),
    capabilities: () => capabilities,
    filter: (by) =>
      registryOf({ capabilities: capabilities.filter(typeof by === "function" ? by : matching(by)), excluded }),
    inspect: () => ({
      capabilities,
      excluded: [...excluded],
      unexposed: capabilities.filter(({ meta }) => !Object.values(meta.expose).includes(true)).map(({ id }) => id),
    }),
  });
}

/** Turns every procedure that has `meta.agent` into a capability, whose id is its dotted path. */
export function createCapabilityRegistry<TRouter extends object>(
  router: TRouter,
  options: {
    /** The contract that `meta.agent` must agree with. @default the one that the router remembers, if any */
    contract?: object;
  } = {},
): CapabilityRegistry<TRouter> {
  is.assertValid("registry options", options, is.shape({ contract: is.object }));
  return registryOf(collectCapabilities(router, options.contract));
}

/** A registry in which some capabilities have another handler. Their middleware and schemas stay. */
export function overrideHandlers<TRouter>(
  registry: CapabilityRegistry<TRouter>,
  handlers: Readonly<Record<string, ProcedureHandler | undefined>>,
): CapabilityRegistry<TRouter> {
  is.assertValid("overrides", handlers, is.shape(Object.fromEntries(registry.ids().map((id) => [id, is.callback]))));
  const byId = new Map(Object.entries(handlers));
  const capabilities = registry.capabilities().map((capability) => {
    const handler = byId.get(capability.id);
    return handler
      ? Object.freeze({ ...capability, procedure: withHandler(capability.procedure, handler) })
      : capability;
  });
  return registryOf({ capabilities, excluded: registry.inspect().excluded });
}
