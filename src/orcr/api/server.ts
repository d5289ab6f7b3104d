import { z } from "zod";
import { STATUSES } from "../contract/agent.js";
import { statusOf } from "../features/agents/lifecycle.js";
import { procedure, READS, WRITES } from "./base.js";

const nothing = z.strictObject({});
const warnings = z.array(z.string());

export const status = procedure(
  "Show the server, its active agents by status, and its configuration's warnings.",
  READS,
)
  .input(nothing)
  .output(
    z.object({
      pid: z.number(),
      version: z.string(),
      home: z.string(),
      terminal: z.string(),
      counts: z.record(z.string(), z.number()),
      /** What the server itself has used, without its agents. */
      resources: z.object({ peak_memory_mb: z.number(), cpu_ms: z.number() }),
      warnings,
    }),
  )
  .handler(({ context: { server } }) => {
    const { roster, terminals, disk } = server.fleet;
    const statuses = roster.active().map(({ life }) => statusOf(life));
    const counts = STATUSES.filter((name) => name !== "ended").map((name) => [
      name,
      statuses.filter((status) => status === name).length,
    ]);
    const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
    return {
      pid: process.pid,
      version: server.version,
      home: server.home.root,
      terminal: terminals.chosen,
      counts: { live: roster.queue.holders.size, ...Object.fromEntries(counts) },
      resources: { peak_memory_mb: maxRSS / 1024, cpu_ms: (userCPUTime + systemCPUTime) / 1000 },
      warnings: [...server.settings.warnings, ...(disk.fault ? [disk.fault.message] : [])],
    };
  });

export const reload = procedure("Apply config.json at once. If it is not valid, the old values stay.", WRITES)
  .input(nothing)
  .output(z.object({ warnings }))
  .handler(({ context: { server } }) => {
    server.reload();
    return { warnings: server.settings.warnings };
  });

export const stop = procedure("Stop the server, and leave the agents running.", WRITES)
  .input(nothing)
  .output(z.object({ pid: z.number() }))
  .handler(({ context: { server } }) => {
    // After this call's own answer has been written.
    setTimeout(() => void server.stop(), 10);
    return { pid: process.pid };
  });
