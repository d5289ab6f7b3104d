import { z } from "zod";
import type { OrcrEvent } from "../events.js";
import type { MethodSpecs } from "../method.js";
import { DESTROYS, READS, WRITES } from "../method.js";
import { snapshot } from "../schemas/agent.js";
import { duration, nothing, pattern } from "../schemas/fields.js";

const warnings = z.array(z.string());

export const serverMethods = {
  "console.open": {
    description: "Serve the console on loopback, and get a link that opens it once.",
    ...WRITES,
    risk: "high",
    needsEnv: true,
    input: z.strictObject({ port: z.int().min(1).max(65_535).optional().describe("Default: any free one") }),
    output: z.object({ url: z.string(), expires_at: z.string() }),
  },
  "console.close": {
    description: "Stop serving the console, which ends every browser's session.",
    ...WRITES,
    input: nothing,
    output: z.object({ closed: z.boolean() }),
  },
  prune: {
    description: "Delete ended agents, runs, loops and tasks, with their answers, logs and data.",
    ...DESTROYS,
    input: z.strictObject({
      olderThan: duration.describe('Only what ended longer ago than this, such as "30d"'),
      dryRun: z.boolean().optional().describe("Only count what would go"),
      audit: z.boolean().optional().describe("Also delete the audit rows and finished approvals of that age"),
    }),
    output: z.object({
      agents: z.number(),
      runs: z.number(),
      loops: z.number(),
      tasks: z.number().optional().describe("Left out when there are none"),
      audit: z.object({ rows: z.number(), approvals: z.number(), problems: z.array(z.string()) }).optional(),
      kept: z
        .array(z.object({ uuid: z.string(), path: z.string(), reason: z.string() }))
        .describe("Agents that are old enough, but still needed"),
    }),
  },
  "api.schema": {
    description: "Describe every method of the socket, with JSON Schemas of its params and result.",
    ...READS,
    access: "anyone",
    input: nothing,
    output: z.object({
      protocol: z.number(),
      methods: z.record(z.string(), z.unknown()),
      exit_codes: z.record(z.string(), z.number()),
    }),
  },
  "server.status": {
    description: "Show the server, its active agents by status, and its configuration's warnings.",
    ...READS,
    access: "anyone",
    input: nothing,
    output: z.object({
      pid: z.number(),
      version: z.string(),
      home: z.string(),
      terminal: z.string(),
      counts: z.record(z.string(), z.number()),
      /** What the server itself has used, without its agents. */
      resources: z.object({ peak_memory_mb: z.number(), cpu_ms: z.number() }),
      warnings,
    }),
  },
  "server.reload": {
    description: "Apply config.json at once. If it is not valid, the old values stay.",
    ...WRITES,
    input: nothing,
    output: z.object({ warnings }),
  },
  "server.stop": {
    description: "Stop the server, and leave the agents running.",
    ...WRITES,
    input: nothing,
    output: z.object({ pid: z.number() }),
  },
  "api.snapshot": {
    description: "Show everything that is active, with the number of the latest event.",
    ...READS,
    access: "anyone",
    input: z.strictObject({ pattern }),
    output: snapshot.extend({ seq: z.number() }),
  },
  "events.watch": {
    description: "Get a snapshot, and a subscription to every later event.",
    ...READS,
    access: "anyone",
    poolAccess: [],
    internal: true,
    event: z.custom<OrcrEvent>(),
    input: z.strictObject({
      pattern,
      since: z.int().min(0).optional().describe("Carry on after this seq, with no snapshot"),
    }),
    output: z.object({ seq: z.number(), snapshot: snapshot.optional() }),
  },
} satisfies MethodSpecs;
