import { definePolicy } from "../../../core/index.js";

const FIELDS = ["target", "targets", "name", "names", "path", "id"];
const NAME = /^[\w/*{}-]+$/;
const MAX_LENGTH = 300;

export const SUBJECT = "subject";

/** Decides nothing. It has the audit trail name the agents, loops or approval that a call is about, and no more. */
export const subjectPolicy = definePolicy<unknown, Record<string, unknown>>(SUBJECT, ({ input }) => {
  const names = FIELDS.flatMap((field) => input[field]).filter((text) => typeof text === "string" && NAME.test(text));
  return { type: "allow", code: names.join(" ").slice(0, MAX_LENGTH) || undefined };
});
