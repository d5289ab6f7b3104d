import type { AgentMeta } from "./meta.js";

export const TOOL_SURFACES = ["aiSdk", "mcp"] as const;
export type ToolSurface = (typeof TOOL_SURFACES)[number];

/** Maps a capability's id to its tool name. */
export type ToolNaming = (id: string) => string;

const TOOL_NAME = /^[A-Za-z0-9_-]{1,64}$/;
const underscored: ToolNaming = (id) => id.replaceAll(".", "_");

interface Named {
  readonly id: string;
  readonly meta: AgentMeta;
}

/** With `needsLetterFirst`, as for Gemini, a name that starts with a digit or "-" gets "_" before it. */
export function toolNameOf({ id, meta }: Named, surface: ToolSurface, naming = underscored, needsLetterFirst = false) {
  const name = meta.adapters?.[surface]?.toolName ?? naming(id);
  return needsLetterFirst && /^[\d-]/.test(name) ? `_${name}` : name;
}

/** Finds the names that providers would refuse, and those that two capabilities share. */
export function toolNameProblems(
  capabilities: readonly Named[],
  surface: ToolSurface,
  naming?: ToolNaming,
  needsLetterFirst = false,
): string[] {
  const problems: string[] = [];
  const owners = new Map<string, string>();
  const fix = `set meta.agent.adapters.${surface}.toolName`;
  for (const capability of capabilities) {
    if (capability.meta.expose?.[surface] !== true) continue;
    const name = toolNameOf(capability, surface, naming, needsLetterFirst);
    const subject = `${capability.id}: the ${surface} tool name ${JSON.stringify(name)}`;
    if (typeof name !== "string" || !TOOL_NAME.test(name)) {
      problems.push(`${subject} must be 1 to 64 letters, digits, "_" or "-"; ${fix}`);
    } else if (owners.has(name)) {
      problems.push(`${subject} collides with that of ${owners.get(name)}; ${fix} on one of them`);
    } else owners.set(name, capability.id);
  }
  return problems;
}
