import { OrcrError } from "../../contract/errors.js";
import type { Input } from "../../contract/index.js";
import type { Client } from "../client.js";
import { type Answer, abandon, awaitAnswer } from "../wait.js";
import type { WaitOptions } from "../wait-here.js";
import { extractJson } from "./extract.js";
import type { AnswerCheck, AnswerShape } from "./shape.js";

const TRIES = 3;
const PROBLEMS_TOLD = 20;
const LONGEST_PROBLEM = 300;

function instruction({ jsonSchema }: AnswerShape): string {
  const bare = "Your final message must be one JSON value and nothing else";
  return jsonSchema === undefined
    ? `${bare}.`
    : `${bare}, valid against this JSON Schema:\n${JSON.stringify(jsonSchema)}`;
}

async function judge(text: string, shape: AnswerShape): Promise<AnswerCheck> {
  const found = extractJson(text);
  if (found.problems) return found;
  // A schema whose fields are all optional accepts itself.
  const echoed = JSON.stringify(found.value) === JSON.stringify(shape.jsonSchema);
  if (echoed && JSON.stringify(found.value) !== "{}") {
    return { problems: ["that is the schema itself, and not a value that matches it"] };
  }
  return shape.check(found.value);
}

/** Runs an agent for one answer of a given shape, and tells it what is wrong with each that does not fit. */
export async function askForValue(
  client: Client,
  input: Input<"agent.run">,
  shape: AnswerShape,
  options?: WaitOptions,
): Promise<Answer & { value: unknown }> {
  const endsHere = (input.gc ?? "immediate") === "immediate";
  // It must outlast its first answer, and `auto` still reaps it if this process dies.
  const gc = endsHere ? "auto" : input.gc;
  const prompt = input.prompt?.trim() ? `${input.prompt}\n\n${instruction(shape)}` : "";
  const { uuid, path } = (await client.call("agent.run", { ...input, gc, prompt })).agent;
  try {
    for (let tries = 1; ; tries++) {
      const answer = await awaitAnswer(client, uuid, options);
      const verdict = await judge(answer.response.text, shape);
      if (!verdict.problems) {
        if (endsHere) await client.call("agent.kill", { targets: [uuid], done: true });
        return { ...answer, value: verdict.value };
      }
      // An agent's own words can be in a problem, and must not start a line of the next prompt.
      const problems = verdict.problems
        .slice(0, PROBLEMS_TOLD)
        .map((problem) => problem.slice(0, LONGEST_PROBLEM).replace(/\s+/g, " "));
      if (tries === TRIES) {
        const message = `${path} gave no answer that fits the schema in ${TRIES} tries: ${problems.join("; ")}`;
        throw new OrcrError("invalid_response", message, { uuid, path, problems, text: answer.response.text });
      }
      const list = problems.map((problem) => `- ${problem}`).join("\n");
      await client.call("agent.send", {
        target: uuid,
        prompt: `That answer does not fit:\n${list}\n\n${instruction(shape)}`,
      });
    }
  } catch (error) {
    if (endsHere) await abandon(client, uuid, error);
    throw error;
  }
}
