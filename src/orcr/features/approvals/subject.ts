const FIELDS = ["target", "targets", "name", "names", "path", "id", "ids"];
const NAME = /^[\w/*{}-]+$/;

/** The agents, loops, rules or approval that a call names. The audit trail keeps these, and no other input. */
export function subjectOf(params: unknown): string | undefined {
  const given = FIELDS.flatMap((field) => (params as Record<string, unknown> | undefined)?.[field]);
  return given.filter((text) => typeof text === "string" && NAME.test(text)).join(" ") || undefined;
}
