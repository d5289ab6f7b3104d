// The questions in a tool call. Programs shape them much alike.
import { z } from "zod";
import type { Question } from "../contract/schemas/agent.js";
import { shorten } from "../contract/text.js";

const TEXT_LENGTH = 20_000;
const CHOICE_LENGTH = 500;
const MOST = 10;

const choice = z.union([z.string(), z.object({ label: z.string() }).transform(({ label }) => label)]);
const asked = z.object({
  question: z.string().optional(),
  title: z.string().optional(),
  options: z.array(choice).catch([]),
  multiSelect: z.boolean().optional(),
  multiple: z.boolean().optional(),
});
const input = z.object({ plan: z.string().optional(), questions: z.array(asked).optional() });

export const planQuestion = (text: string): Question => ({
  text: shorten(text, TEXT_LENGTH),
  choices: ["Yes", "No"],
  plan: true,
});

/** Undefined if the input has none that can be read. */
export function questionsIn(given: unknown): Question[] | undefined {
  const { plan, questions = [] } = input.safeParse(given).data ?? {};
  if (plan !== undefined) return [planQuestion(plan)];
  if (questions.length === 0 || questions.length > MOST) return undefined;
  return questions.map(({ question, title, options, multiSelect, multiple }) => ({
    text: shorten(question ?? title ?? "", TEXT_LENGTH),
    choices: options.slice(0, 2 * MOST).map((label) => shorten(label, CHOICE_LENGTH)),
    ...((multiSelect || multiple) && { multiple: true }),
  }));
}
