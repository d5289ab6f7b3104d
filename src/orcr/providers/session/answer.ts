// Puts a turn's answer together. It is every message that called no tool, since the last prompt reached the model.
import type { Signal } from "../signal.js";
import type { OpenTurn } from "./state.js";

const joined = (texts: (string | undefined)[]) => texts.filter(Boolean).join("\n\n");

/** A model that ends on a tool call, or on an empty message, has given its answer before that. */
export const answerOf = (turn: OpenTurn): string => joined([...(turn.parts ?? []), turn.text]) || turn.lastRemark || "";

export function addText(turn: OpenTurn, message: string, text: string): void {
  if (turn.message === message) turn.text = joined([turn.text, text]);
  else {
    if (turn.text) turn.parts = [...(turn.parts ?? []), turn.text];
    turn.text = text;
  }
  turn.message = message;
}

/** Adds the program's own word on what the last message was, unless the transcript has given that already. */
export function endWith(turn: OpenTurn, last: string | undefined): void {
  if (last && !answerOf(turn).trimEnd().endsWith(last.trim())) addText(turn, "last", last);
}

function remark(turn: OpenTurn, text: string): Signal[] {
  turn.text = "";
  if (!text) return [];
  turn.lastRemark = text;
  return [{ type: "remark", text }];
}

/** The latest message turns out to lead up to a tool call. */
export const setMessageAside = (turn: OpenTurn): Signal[] => remark(turn, turn.text);

/** All that was said so far turns out not to answer the latest prompt. */
export function setAnswerAside(turn: OpenTurn): Signal[] {
  const signals = remark(turn, joined([...(turn.parts ?? []), turn.text]));
  turn.parts = turn.lastRemark = undefined;
  return signals;
}
