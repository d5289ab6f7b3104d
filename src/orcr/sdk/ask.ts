import { type AnswerSchema, shapeOfStandard } from "../answers/shape.js";
import type { Input } from "../api/types.js";
import type { Client } from "../client/client.js";
import { ask as askForText, type WaitOptions } from "../client/wait.js";
import { invalidRequest } from "../errors.js";

/** `timeout` is the agent's own, as for `agent.run`. Aborting `signal` ends the agent too. */
export type AskParams = Input<"agent.run"> & { prompt: string } & Pick<WaitOptions, "signal" | "onProgress">;

export interface Ask {
  /** Runs an agent for one answer, checked against a Standard Schema, and asks up to twice more on a mismatch. */
  <Value>(params: AskParams & { schema: AnswerSchema<Value> }): Promise<Value>;
  /** The same, with a plain JSON Schema. */
  (params: AskParams & { schema: object }): Promise<unknown>;
  /** Runs an agent for one answer, and ends it. */
  (params: AskParams & { schema?: undefined }): Promise<string>;
}

export async function ask(client: Client, { schema, signal, onProgress, ...input }: AskParams & { schema?: object }) {
  if (input.prompt === undefined) throw invalidRequest("ask needs a prompt.");
  signal?.throwIfAborted();
  const options = { signal, onProgress };
  if (schema === undefined) return (await askForText(client, input, options)).response.text;
  const shape =
    "~standard" in Object(schema)
      ? shapeOfStandard(schema as AnswerSchema)
      : (await import("../answers/json-schema.js")).shapeOfJsonSchema(schema);
  const { askForValue } = await import("../answers/ask.js");
  return (await askForValue(client, input, shape, options)).value;
}
