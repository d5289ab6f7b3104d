// A snapshot is a file that people merge and edit, so it is checked like any other input.
import { RISKS, SIDE_EFFECTS, SURFACES } from "../core/index.js";
import { optionRules as is, RUNTIME_DEFAULTS } from "../core/internal.js";
import type { CapabilityEntry } from "./snapshot.js";

/** An object with all of these fields, and perhaps those. */
const having = (required: Record<string, is.Rule>, optional: Record<string, is.Rule> = {}) =>
  is.shape({ ...required, ...optional }, Object.keys(required));

const texts = is.listOf(is.text);
const policies = is.listOf(having({ name: is.text, phases: texts, code: is.text }, { shadow: is.boolean }));
const limits = is.listOf(having({ per: is.text, max: is.amount, windowMs: is.period }, { cost: is.text }));
const schema = is.satisfying((value) => value === "opaque" || is.isRecord(value), "a JSON Schema");

const capability = having(
  {
    id: is.text,
    description: is.text,
    surfaces: is.listOf(is.oneOf(SURFACES)),
    sideEffect: is.oneOf(SIDE_EFFECTS),
    risk: is.oneOf(RISKS),
    tags: texts,
    approval: having(
      { required: is.boolean, minApprovers: is.integer(0) },
      { by: is.oneOf(["requester"]), type: is.text, expiresInMs: is.period },
    ),
    policies,
    limits,
    redact: is.shape({ output: is.text, approvalInput: is.text }),
    middleware: is.integer(0),
    idempotent: is.boolean,
    toolNames: is.shape({ aiSdk: is.text, mcp: is.text }),
  },
  {
    retry: having({ maxAttempts: is.integer(1) }, { backoffMs: is.delay, retryOn: is.text }),
    timeoutMs: is.timeout,
    maxChunks: is.integer(1),
    mcpAnnotations: is.object,
    mcpScopes: texts,
    input: schema,
    output: schema,
  },
);

const capabilities: is.Rule = (value, at) => {
  const problems = is.listOf(capability)(value, at);
  if (problems.length > 0) return problems;
  const seen = new Set<string>();
  return (value as CapabilityEntry[]).flatMap(({ id }) =>
    seen.size === seen.add(id).size ? [`${id} is listed twice`] : [],
  );
};

const numericDefaults = Object.keys(RUNTIME_DEFAULTS).filter((key) => key !== "limits");

const runtime = having({
  policies,
  approvals: having(
    { rejectSelfApproval: is.boolean, hasHandler: is.boolean, hasAuthorize: is.boolean },
    { runs: is.boolean },
  ),
  audit: having({ sinks: is.integer(0), strict: is.boolean }),
  defaults: having(Object.fromEntries(numericDefaults.map((key) => [key, is.amount])), { limits }),
});

export const snapshotRule = having({ version: is.integer(1), capabilities, excluded: texts }, { runtime });
