import { fromJsonSchema, type Tool } from "@modelcontextprotocol/server";
import type { Capability } from "../../core/index.js";
import { outputJsonSchema } from "../../core/internal.js";

export interface OutputContract {
  schema: NonNullable<Tool["outputSchema"]>;
  holdsFor(result: unknown): boolean;
}

const DATA = "#/properties/data";

/** The schema of every kind of result, since a client checks each one that is not an error. */
function contractOf(capability: Capability): OutputContract | undefined {
  const { redact, stream } = capability.meta;
  const output = redact?.output ? undefined : outputJsonSchema(capability, stream ? `${DATA}/items` : DATA);
  if (!output) return undefined;
  const data = stream ? { type: "array", items: output } : output;
  const properties = { status: { enum: ["ok", "approval-required", "error"] }, data };
  const schema = { type: "object", properties, required: ["status"] } as OutputContract["schema"];
  let validator: ReturnType<typeof fromJsonSchema> | undefined;
  return {
    schema,
    holdsFor(result) {
      validator ??= fromJsonSchema(schema as Parameters<typeof fromJsonSchema>[0]);
      return !Object(validator["~standard"].validate(result)).issues;
    },
  };
}

const contracts = new WeakMap<Capability, OutputContract | undefined>();

/** What a tool promises of its results, if its procedure's output schema describes what a model gets. */
export function outputContractOf(capability: Capability | undefined): OutputContract | undefined {
  if (!capability) return undefined;
  if (!contracts.has(capability)) contracts.set(capability, contractOf(capability));
  return contracts.get(capability);
}
