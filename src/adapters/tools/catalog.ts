import { type Capability, type CapabilityRegistry, ConfigurationError, type ToolSurface } from "../../core/index.js";
import { toolNameOf, toolNameProblems } from "../../core/internal.js";
import { PLAIN, PROFILES, type SchemaProfile } from "./forms/profiles.js";
import type { ToolSetOptions } from "./options.js";
import { type ToolInput, type ToolInputSchema, toolInput } from "./schema.js";

export const RESUME_TOOL = "approvals_resume";
const NEEDS_APPROVAL = "Needs approval before it runs. Calling it asks for that approval.";

/** A tool, apart from any caller. */
export interface ToolEntry {
  readonly name: string;
  readonly description: string;
  readonly input: ToolInput;
  /** Absent for `approvals_resume`. */
  readonly capability?: Capability;
}

/** The tools of one registry, surface, profile and naming. Tool sets are built for each request; this is built once. */
export interface Catalog {
  readonly byId: ReadonlyMap<string, ToolEntry>;
  readonly byName: ReadonlyMap<string, ToolEntry>;
  readonly resume: ToolEntry;
}

const gatedEntries = new WeakMap<ToolEntry, ToolEntry>();

/** The same tool, for a caller whose every call of it needs approval. */
export function gated(entry: ToolEntry): ToolEntry {
  let twin = gatedEntries.get(entry);
  if (!twin) {
    twin = { ...entry, description: `${entry.description}\n\n${NEEDS_APPROVAL}` };
    gatedEntries.set(entry, twin);
  }
  return twin;
}

function resumeEntry(profile: SchemaProfile | undefined): ToolEntry {
  const schema = (profile ? PROFILES[profile] : PLAIN).finish({
    type: "object",
    properties: { approvalId: { type: "string", description: "The approvalId that the earlier call returned." } },
    required: ["approvalId"],
  });
  return {
    name: RESUME_TOOL,
    description:
      "Gives the result of an earlier call of yours that needed approval. If that call is approved and has not run, " +
      "this runs it. Nothing runs twice, and it cannot approve anything.",
    input: { schema: schema as ToolInputSchema, read: (args) => Object(args).approvalId },
  };
}

function build(registry: CapabilityRegistry, surface: ToolSurface, options: ToolSetOptions, like?: Catalog): Catalog {
  const { toolNaming, schemaProfile } = options;
  const exposed = registry.capabilities().filter(({ meta }) => meta.expose[surface] === true);
  const problems = toolNameProblems(exposed, surface, toolNaming, schemaProfile === "gemini");
  const byId = new Map<string, ToolEntry>();
  for (const capability of exposed) {
    const { id, meta } = capability;
    try {
      const input = like?.byId.get(id)?.input ?? toolInput(capability, schemaProfile);
      byId.set(id, {
        name: toolNameOf(capability, surface, toolNaming, schemaProfile === "gemini"),
        description: meta.description,
        input,
        capability,
      });
    } catch (error) {
      if (!(error instanceof ConfigurationError)) throw error;
      problems.push(...error.problems);
    }
  }
  if (problems.length > 0) throw new ConfigurationError(`${surface} tools`, problems);
  const byName = new Map(Array.from(byId.values(), (entry) => [entry.name, entry]));
  return { byId, byName, resume: like?.resume ?? resumeEntry(schemaProfile) };
}

/** A naming written in place is a new function on each request, so catalogs are matched by the names it gives. */
function namesAgree({ byId }: Catalog, surface: ToolSurface, { toolNaming, schemaProfile }: ToolSetOptions): boolean {
  for (const { name, capability } of byId.values()) {
    if (name !== toolNameOf(capability as Capability, surface, toolNaming, schemaProfile === "gemini")) return false;
  }
  return true;
}

const catalogs = new WeakMap<CapabilityRegistry, Map<string, Catalog>>();

/** Throws one error that lists every exposed capability whose name or schema would not do. */
export function catalogOf(registry: CapabilityRegistry, surface: ToolSurface, options: ToolSetOptions): Catalog {
  const { toolNaming, schemaProfile = "", approvals } = options;
  const known = catalogs.get(registry) ?? new Map<string, Catalog>();
  const key = `${surface} ${schemaProfile} ${toolNaming ? "named" : ""}`;
  let catalog = known.get(key);
  if (!catalog || (toolNaming && !namesAgree(catalog, surface, options))) {
    catalog = build(registry, surface, options, catalog);
    catalogs.set(registry, known.set(key, catalog));
  }
  const rival = approvals?.resumeTool ? catalog.byName.get(RESUME_TOOL)?.capability : undefined;
  if (!rival) return catalog;
  const fix = `set meta.agent.adapters.${surface}.toolName`;
  throw new ConfigurationError(`${surface} tools`, [
    `${rival.id}: approvals.resumeTool takes the name ${RESUME_TOOL}; ${fix}`,
  ]);
}
