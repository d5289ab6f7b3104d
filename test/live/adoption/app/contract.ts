// A project tracker's API, as it was before any agent used it, but for the `agent` metadata.
import { oc } from "@orpc/contract";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import type { AgentMeta } from "orpc-agent";
import * as v from "valibot";
import { z } from "zod";

const base = oc
  .$meta<{ agent?: AgentMeta; role?: "admin" }>({})
  .errors({ NOT_FOUND: { data: z.object({ id: z.string() }) } });

const expose = { direct: true, aiSdk: true, mcp: true };
const reads = (description: string) => base.meta({ agent: { description, expose, sideEffect: "read", risk: "low" } });
const writes = (description: string, more?: Partial<AgentMeta>) =>
  base.meta({ agent: { description, expose, sideEffect: "write", risk: "medium", ...more } });

const Id = z.object({ id: z.string() });
const Item = Id.extend({ name: z.string(), createdAt: z.date() });

const resource = (noun: string) => ({
  list: reads(`List each ${noun}.`)
    .route({ method: "GET", path: `/${noun}s` })
    .input(z.object({ limit: z.coerce.number().int().max(100).default(20), since: z.date().optional() }).optional())
    .output(z.array(Item)),
  get: reads(`Read a ${noun}.`).input(Id).output(Item),
  create: writes(`Add a ${noun}.`, { limits: [{ per: "actor", max: 3, windowMs: 60_000 }] })
    .input(type({ name: "string.trim", "createdAt?": "Date" }))
    .output(Item),
  rename: writes(`Rename a ${noun}.`)
    .input(toStandardJsonSchema(v.object({ id: v.string(), name: v.pipe(v.string(), v.trim(), v.minLength(1)) })))
    .output(Item),
  remove: writes(`Remove a ${noun}.`, { sideEffect: "destructive", risk: "high", approval: { required: true } })
    .meta({ role: "admin" })
    .input(Id),
  reindex: base.input(z.object({ file: z.file() })),
});

export const contract = {
  projects: { ...resource("project"), tasks: { ...resource("task"), comments: resource("comment") } },
  people: resource("member"),
  billing: {
    invoices: resource("invoice"),
    schedule: writes("Schedule a payment.")
      .errors({ OVER_LIMIT: { status: 409, message: "Over the card's limit.", data: z.object({ most: z.bigint() }) } })
      .input(
        z.object({
          cents: z.bigint(),
          due: z.preprocess((text) => (typeof text === "string" ? new Date(text.trim()) : text), z.date()),
          remindAt: z.coerce.date().optional(),
        }),
      )
      .output(z.object({ due: z.date(), cents: z.bigint() })),
    remind: writes("Set a reminder.")
      .input(toStandardJsonSchema(v.object({ at: v.date() })))
      .output(z.date()),
  },
};
