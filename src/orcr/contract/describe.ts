import { z } from "zod";
import { answerSchema, methodSpecs } from "./index.js";
import type { MethodSpec } from "./method.js";

const jsonSchema = (schema: z.ZodType, io: "input" | "output") =>
  z.toJSONSchema(schema, { io, unrepresentable: "any" });

const describe = (spec: MethodSpec) => ({
  description: spec.description,
  side_effect: spec.sideEffect,
  risk: spec.risk,
  mcp: spec.forModels === true,
  params: jsonSchema(spec.input, "input"),
  result: jsonSchema(answerSchema(spec), "output"),
});

/** Every method, as `api.schema` gives it. */
export const describeMethods = () => Object.fromEntries(methodSpecs.map(([name, spec]) => [name, describe(spec)]));
