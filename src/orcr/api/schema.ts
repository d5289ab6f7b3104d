import { z } from "zod";
import type { Capability } from "../../core/index.js";
import { EXIT_CODES } from "../contract/errors.js";
import { PROTOCOL } from "../contract/protocol.js";
import { procedure, READS } from "./base.js";

const jsonSchema = (schema: unknown, io: "input" | "output") =>
  schema instanceof z.ZodType ? z.toJSONSchema(schema, { io, unrepresentable: "any" }) : {};

const describe = ({ meta, inputSchema, outputSchema }: Capability) => ({
  description: meta.description,
  side_effect: meta.sideEffect,
  risk: meta.risk,
  mcp: meta.expose.mcp === true,
  params: jsonSchema(inputSchema, "input"),
  result: jsonSchema(outputSchema, "output"),
});

export const schema = procedure(
  "Describe every method of the socket, with JSON Schemas of its params and result.",
  READS,
)
  .input(z.strictObject({}))
  .output(
    z.object({
      protocol: z.number(),
      methods: z.record(z.string(), z.unknown()),
      exit_codes: z.record(z.string(), z.number()),
    }),
  )
  .handler(({ context }) => {
    const served = context.server.runtime.registry.capabilities().filter(({ meta }) => meta.expose.direct);
    const methods = Object.fromEntries(served.map((capability) => [capability.id, describe(capability)]));
    return { protocol: PROTOCOL, methods, exit_codes: EXIT_CODES };
  });
