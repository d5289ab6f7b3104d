import { z } from "zod";
import { PERMISSION_MODES } from "../agent.js";
import type { MethodSpecs } from "../method.js";
import { READS, WRITES } from "../method.js";
import { SEGMENT } from "../paths.js";
import { agent } from "../schemas/agent.js";
import { nothing } from "../schemas/fields.js";
import { runInput } from "./agent-control.js";

/** A worker listens on one queue for each provider and each subset of its labels. */
const MAX_LABELS = 4;

const pool = z.string().regex(SEGMENT, "must be 1 to 64 of a-z, 0-9, _ and -, with no hyphen first");
const word = /^[\w.-]{1,32}$/;
const labels = z
  .record(z.string(), z.string())
  .refine(
    (given) =>
      Object.entries(given)
        .flat()
        .every((text) => word.test(text)),
    "each key and value must be 1 to 32 letters, digits, _, . and -",
  )
  .refine((given) => Object.keys(given).length <= MAX_LABELS, `give at most ${MAX_LABELS}`);
const pools = z.object({ pools: z.array(z.string()) });
const permissions = z.enum(PERMISSION_MODES);

const placement = {
  /** Run it on a worker of this pool, with that worker's environment. `cwd` then starts from the worker's first root. */
  pool,
  /** Only on a worker that has all of these. */
  labels: labels.optional(),
  /** How many times it may start again elsewhere if its machine is lost. Default: 0. */
  retry: z.int().min(0).max(10).optional(),
};

export type Placement = Partial<z.input<z.ZodObject<typeof placement>>>;

export const poolMethods = {
  "pool.submit": {
    description: "Check a request for a pooled agent, and give what to queue in Temporal.",
    ...WRITES,
    repeatable: true,
    internal: true,
    input: runInput.extend(placement),
    output: z.object({ agent, labels, retry: z.number(), input: runInput.extend({ usualPermissions: permissions }) }),
  },
  "pool.ls": {
    description: "List the pools whose agents the caller reaches from here.",
    ...READS,
    access: "anyone",
    input: nothing,
    output: pools.extend({ scope: z.string() }),
  },
  "pool.join": {
    description: "Have commands here reach a pool's agents too.",
    ...WRITES,
    input: z.strictObject({ pool }),
    output: pools,
  },
  "pool.leave": {
    description: "Stop looking for agents in a pool. They carry on.",
    ...WRITES,
    input: z.strictObject({ pool }),
    output: pools,
  },
  "pool.awaited": {
    description: "List this machine's share of the agents that a wait for a pattern takes in.",
    ...READS,
    internal: true,
    input: z.strictObject({ pattern: z.string() }),
    output: z.object({ agents: z.array(agent) }),
  },
  "pool.serve": {
    description: "Say what a worker that starts in a folder offers a pool.",
    ...WRITES,
    needsEnv: true,
    internal: true,
    input: z.strictObject({ pool, labels, folder: z.string() }),
    output: z.object({
      worker: z.string(),
      providers: z.array(z.string()),
      roots: z.array(z.string()),
      max_permissions: permissions,
    }),
  },
  "pool.state": {
    description: "For a worker: the pool's agents here, the paths in use and the free slots.",
    ...READS,
    poolAccess: [],
    internal: true,
    input: nothing,
    output: z.object({
      agents: z.array(agent),
      paths: z.array(z.string()),
      free: z.record(z.string(), z.number()),
      max_permissions: permissions,
    }),
  },
} satisfies MethodSpecs;
