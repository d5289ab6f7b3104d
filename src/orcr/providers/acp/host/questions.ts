import type { CreateElicitationRequest, CreateElicitationResponse } from "@agentclientprotocol/sdk";
import { z } from "zod";
import type { Dialogs, HostDialog } from "./dialogs.js";

interface Choice {
  label: string;
  value: string | boolean;
}

interface AskedQuestion<Answer> {
  text: string;
  choices: Choice[];
  /** The answer that the typed text gives, or undefined if it is none. */
  read(typed: string): Answer | undefined;
}

const titled = z.array(z.object({ const: z.string(), title: z.string() })).optional();
const listed = { enum: z.array(z.string()).optional(), oneOf: titled, anyOf: titled };
const field = z.object({
  ...listed,
  type: z.string(),
  title: z.string().nullish(),
  description: z.string().nullish(),
  items: z.object(listed).optional(),
});
const form = z.object({
  requestedSchema: z.object({
    properties: z.record(z.string(), field).default({}),
    required: z.array(z.string()).nullish(),
  }),
});
/** Qwen Code asks through a request for permission, with the questions as the tool's input. */
const questionTool = z.object({
  questions: z.array(z.object({ question: z.string(), options: z.array(z.object({ label: z.string() })) })).min(1),
});

const YES_OR_NO: Choice[] = [
  { label: "Yes", value: true },
  { label: "No", value: false },
];

/** A choice is picked by its words or its number. */
const pick = (choices: Choice[], typed: string) =>
  (
    choices.find(({ label, value }) =>
      [label, `${value}`].some((name) => name.toLowerCase() === typed.toLowerCase()),
    ) ?? choices[Number(typed) - 1]
  )?.value;

function choicesOf({ type, items, ...own }: z.output<typeof field>): Choice[] {
  if (type === "boolean") return YES_OR_NO;
  const { enum: values = [], oneOf = [], anyOf = [] } = items ?? own;
  const named = [...oneOf, ...anyOf].map(({ title, const: value }) => ({ label: title, value }));
  return [...values.map((value) => ({ label: value, value })), ...named];
}

function answerFrom(type: string, choices: Choice[], typed: string) {
  if (type === "array") {
    const values = typed.split(",").map((one) => pick(choices, one.trim()));
    return values.every((value) => typeof value === "string") ? values : undefined;
  }
  if (choices.length > 0) return pick(choices, typed);
  if (type !== "number" && type !== "integer") return typed;
  return (type === "integer" ? Number.isInteger : Number.isFinite)(Number(typed)) ? Number(typed) : undefined;
}

/** Puts a program's questions to a person, one at a time. Each gives undefined if it is declined or withdrawn. */
export class Questions {
  constructor(private readonly dialogs: Dialogs) {}

  async fillForm(request: CreateElicitationRequest, signal: AbortSignal): Promise<CreateElicitationResponse> {
    const schema = form.safeParse(request).data?.requestedSchema;
    if (!schema) return { action: "decline" };
    const refusal = () => ({ action: signal.aborted ? "cancel" : "decline" });
    const fields = Object.entries(schema.properties);
    if (fields.length === 0) {
      const read = (typed: string) => pick(YES_OR_NO, typed);
      const agreed = await this.#ask({ text: request.message, choices: YES_OR_NO, read }, signal);
      return agreed ? { action: "accept", content: {} } : refusal();
    }
    const content: Record<string, string | number | boolean | string[]> = {};
    for (const [name, wanted] of fields) {
      const choices = choicesOf(wanted);
      const about = wanted.description ?? wanted.title ?? (fields.length > 1 ? name : "");
      const skipped = schema.required?.includes(name) ? undefined : null;
      const read = (typed: string) => (typed === "" ? skipped : answerFrom(wanted.type, choices, typed));
      const answer = await this.#ask({ text: `${request.message}\n${about}`.trim(), choices, read }, signal);
      if (answer === undefined) return refusal();
      if (answer !== null) content[name] = answer;
    }
    return { action: "accept", content };
  }

  isQuestionTool(input: unknown): boolean {
    return questionTool.safeParse(input).success;
  }

  /** The answers to a question tool, by the place of each question. */
  async answerTool(input: unknown, signal: AbortSignal): Promise<Record<number, string> | undefined> {
    const answers: Record<number, string> = {};
    for (const [place, { question, options }] of questionTool.parse(input).questions.entries()) {
      const choices = options.map(({ label }) => ({ label, value: label }));
      const read = (typed: string) => (typed ? `${pick(choices, typed) ?? typed}` : undefined);
      const answer = await this.#ask({ text: question, choices, read }, signal);
      if (answer === undefined) return undefined;
      answers[place] = answer;
    }
    return answers;
  }

  #ask<Answer>({ text, choices, read }: AskedQuestion<Answer>, signal: AbortSignal): Promise<Answer | undefined> {
    return new Promise((resolve) => {
      if (signal.aborted) return resolve(undefined);
      const finish = (answer?: Answer) => {
        this.dialogs.close(dialog);
        resolve(answer);
      };
      const dialog: HostDialog = {
        kind: "question",
        detail: [text, ...choices.map(({ label }, index) => `${index + 1}. ${label}`)].join("\n"),
        keys: "Type the answer, or Esc to decline",
        submit(typed) {
          const answer = read(typed.trim());
          if (answer !== undefined) finish(answer);
          return true;
        },
        escape: () => finish(),
      };
      signal.addEventListener("abort", () => finish(), { once: true });
      this.dialogs.open(dialog);
    });
  }
}
