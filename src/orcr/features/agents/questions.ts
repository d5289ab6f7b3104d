// What an answer to an agent's questions means. Pure.

import { invalidRequest } from "../../contract/errors.js";
import type { Question } from "../../contract/schemas/agent.js";
import { questionsText } from "../../contract/text.js";

const APPROVES = /^(y|ok|okay|approved?)$/i;

/** A choice's own words come before its number, since a choice may be a number. */
function choiceNamed({ choices, plan }: Question, given: string): string | undefined {
  const text = given.trim();
  if (plan && APPROVES.test(text)) return choices[0];
  const named = choices.find((choice) => choice.toLowerCase() === text.toLowerCase());
  return named ?? (/^\d+$/.test(text) ? choices[Number(text) - 1] : undefined);
}

function pick(question: Question, answer: string): string[] {
  const whole = choiceNamed(question, answer);
  if (whole !== undefined) return [whole];
  const parts = question.multiple ? answer.split(",").map((part) => choiceNamed(question, part)) : [undefined];
  return parts.every((part) => part !== undefined) ? parts : [answer];
}

const wordsOf = (questions: Question[]) => JSON.stringify(questions.map(({ text, choices }) => [text, choices]));

export const areSame = (some: Question[], others: Question[]): boolean => wordsOf(some) === wordsOf(others);

/** For each question, the choices that its answer names, or else the answer as it is. */
export function chosen(questions: Question[], answers: string[]): string[][] {
  if (answers.length === questions.length) return questions.map((question, at) => pick(question, answers[at] ?? ""));
  const count = questions.length === 1 ? "one answer, in quotes" : `${questions.length} answers, one for each question`;
  throw invalidRequest(`Give ${count}:\n${questionsText(questions)}`);
}
