import type { AnswerCheck } from "./shape.js";

function parse(text: string): { value: unknown }[] {
  try {
    return [{ value: JSON.parse(text) }];
  } catch {
    return [];
  }
}

/** From the first brace to the last, so that no piece of a broken value passes for the whole. */
function inProse(text: string): string {
  // A bracket within a sentence is more likely a reference than an answer.
  const start = text.search(/\{|(?<=^|:) {0,8}\[/m);
  const rest = start < 0 ? "" : text.slice(start).trimStart();
  return rest.slice(0, rest.lastIndexOf(rest.startsWith("{") ? "}" : "]") + 1);
}

/** The one JSON value in an answer: all of it, a fenced block, or a value with words around it. */
export function extractJson(text: string): AnswerCheck {
  const [whole] = parse(text);
  if (whole) return whole;
  const blocks = text.split(/^ {0,8}```\w* *\r?$/m).filter((_, index) => index % 2 === 1);
  const fenced = blocks.flatMap(parse);
  if (new Set(fenced.map(({ value }) => JSON.stringify(value))).size > 1) {
    return { problems: ["the answer holds several JSON values, and must hold one"] };
  }
  return fenced[0] ?? parse(inProse(text))[0] ?? { problems: ["the answer is not valid JSON"] };
}
