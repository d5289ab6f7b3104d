import { randomUUID } from "node:crypto";
import type { Reporter } from "../reporter.js";
import type { MockConsole } from "./console.js";

/** Asks `QUESTION | CHOICE | CHOICE`, and gives the answer: orcr's, or the yes or no given in the pane. */
export async function askUser({ reporter, screen }: { reporter: Reporter; screen: MockConsole }, line: string) {
  const [question = "", ...options] = line.split(" | ");
  const call = { tool_name: "question", tool_input: { questions: [{ question, options }] }, tool_use_id: randomUUID() };
  const gated = await reporter.gate(call);
  if (gated.say === "deny") return `refused: ${gated.reason}`;
  const asking = new AbortController();
  let answer = "yes";
  const fromOrcr = reporter.question(call, asking.signal).then((answers) => {
    answer = answers.flat().join(", ");
    return true;
  });
  const yes = await screen.confirm("question", question, fromOrcr);
  asking.abort();
  reporter.record({ type: "result", call: call.tool_use_id, refused: !yes, by: "pane" });
  return yes ? answer : "refused: The user said no.";
}
