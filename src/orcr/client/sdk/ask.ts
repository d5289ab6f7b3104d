import { invalidRequest } from "../../contract/errors.js";
import type { Input } from "../../contract/index.js";
import { type AnswerSchema, shapeOfStandard } from "../answers/shape.js";
import type { Client } from "../client.js";
import { ask as askForText } from "../wait.js";
import type { WaitOptions } from "../wait-here.js";

/** `timeout` is the agent's own, as for `agent.run`. Aborting `signal` ends the agent too. */
export type AskParams = Input<"agent.run"> & { prompt: string } & Pick<WaitOptions, "signal" | "onProgress">;

/** Text without a schema, a Standard Schema's output, and `unknown` for a plain JSON Schema. */
type AskResult<Schema> = Schema extends undefined ? string : Schema extends AnswerSchema<infer Value> ? Value : unknown;

/** Runs an agent for one answer, and ends it. With a `schema`, one that does not fit is asked for up to twice more. */
export type Ask = <Schema extends object | undefined = undefined>(
  params: AskParams & { schema?: Schema },
) => Promise<AskResult<Schema>>;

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
