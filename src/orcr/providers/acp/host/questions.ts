import type { CreateElicitationRequest, CreateElicitationResponse } from "@agentclientprotocol/sdk";
import { z } from "zod";
import type { ToolCall } from "../../../contract/tool-call.js";
import type { Dialogs, HostDialog } from "./dialogs.js";
import type { ModelNote } from "./notes.js";
import type { ServerLink } from "./server-link.js";

interface Choice {
  label: string;
  value: string | boolean;
}

type FormValue = string | number | boolean | string[];
/** `null` leaves an optional field out, and `undefined` means that what was given is no answer. */
type FieldAnswer = FormValue | null | undefined;

interface AskedQuestion {
  text: string;
  choices: Choice[];
  multiple?: boolean;
  read(given: string[]): FieldAnswer;
}

const titled = z.array(z.object({ const: z.string(), title: z.string() })).nullish();
const listed = { enum: z.array(z.string()).nullish(), oneOf: titled, anyOf: titled };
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
  questions: z
    .array(
      z.object({
        question: z.string(),
        multiSelect: z.unknown().optional(),
        options: z.array(z.object({ label: z.string() })),
      }),
    )
    .min(1),
});

const YES_OR_NO: Choice[] = [
  { label: "Yes", value: true },
  { label: "No", value: false },
];

/** A choice is picked by its words or its number. */
function pick(choices: Choice[], given: string) {
  const isNamed = ({ label, value }: Choice) =>
    [label, `${value}`].some((name) => name.toLowerCase() === given.toLowerCase());
  return (choices.find(isNamed) ?? choices[Number(given) - 1])?.value;
}

function choicesOf({ type, items, ...own }: z.output<typeof field>): Choice[] {
  if (type === "boolean") return YES_OR_NO;
  const { enum: values, oneOf, anyOf } = items ?? own;
  const named = [...(oneOf ?? []), ...(anyOf ?? [])].map(({ title, const: value }) => ({ label: title, value }));
  return [...(values ?? []).map((value) => ({ label: value, value })), ...named];
}

function answerFrom(type: string, choices: Choice[], given: string[]): FormValue | undefined {
  const [first = ""] = given;
  if (type === "array") {
    const values = given.map((one) => pick(choices, one));
    return values.every((value) => typeof value === "string") ? values : undefined;
  }
  if (first === "") return undefined;
  if (choices.length > 0) return pick(choices, first);
  if (type !== "number" && type !== "integer") return first;
  return (type === "integer" ? Number.isInteger : Number.isFinite)(Number(first)) ? Number(first) : undefined;
}

/** Puts a program's questions to a person: one at a time in the pane, or all that are left through orcr. */
export class Questions {
  constructor(
    private readonly dialogs: Dialogs,
    private readonly server: ServerLink,
    private readonly tell: (note: ModelNote) => void,
  ) {}

  async fillForm(request: CreateElicitationRequest, signal: AbortSignal): Promise<CreateElicitationResponse> {
    const schema = form.safeParse(request).data?.requestedSchema;
    if (!schema) return { action: "decline" };
    const fields = Object.entries(schema.properties);
    const questions = fields.map(([name, wanted]): AskedQuestion => {
      const choices = choicesOf(wanted);
      const about = wanted.description ?? wanted.title ?? (fields.length > 1 ? name : "");
      const isSkipped = (given: string[]) => given.join("") === "" && !schema.required?.includes(name);
      const read = (given: string[]) => (isSkipped(given) ? null : answerFrom(wanted.type, choices, given));
      return { text: `${request.message} ${about}`.trim(), choices, multiple: wanted.type === "array", read };
    });
    const consent: AskedQuestion = {
      text: request.message,
      choices: YES_OR_NO,
      read: ([given = ""]) => pick(YES_OR_NO, given),
    };
    const answers = await this.#ask(fields.length > 0 ? questions : [consent], signal);
    if (!answers || (fields.length === 0 && !answers[0])) return { action: signal.aborted ? "cancel" : "decline" };
    const entries = fields.flatMap(([name], at) => (answers[at] == null ? [] : [[name, answers[at]]]));
    return { action: "accept", content: Object.fromEntries(entries) };
  }

  isQuestionTool(input: unknown): boolean {
    return questionTool.safeParse(input).success;
  }

  /** The answers to a question tool, by the place of each question. Undefined if they were declined. */
  async answerTool(input: unknown, signal: AbortSignal): Promise<Record<number, unknown> | undefined> {
    const questions = questionTool.parse(input).questions.map(({ question, options, multiSelect }): AskedQuestion => {
      const choices = options.map(({ label }) => ({ label, value: label }));
      const read = (given: string[]) => given.map((one) => pick(choices, one) ?? one).join(", ") || undefined;
      return { text: question, choices, multiple: multiSelect === true, read };
    });
    const answers = await this.#ask(questions, signal);
    return answers && { ...answers };
  }

  async #ask(questions: AskedQuestion[], signal: AbortSignal): Promise<FieldAnswer[] | undefined> {
    const input = { questions: questions.map(({ text }) => text) };
    const call: ToolCall = { kind: "other", tool: "question", harmless: true, question: true, input };
    // The gate knows whether anyone is there to answer.
    const verdict = await this.server.gate(call);
    if (verdict.say === "refuse") return void this.tell({ text: verdict.why, isRefusal: true });
    const answers: FieldAnswer[] = [];
    while (answers.length < questions.length) {
      const more = signal.aborted ? undefined : await this.#askNext(questions.slice(answers.length), signal);
      if (!more) return undefined;
      answers.push(...more);
    }
    return answers;
  }

  #askNext(left: AskedQuestion[], signal: AbortSignal): Promise<FieldAnswer[] | undefined> {
    const { text, choices, multiple, read } = left[0] as AskedQuestion;
    return new Promise((resolve) => {
      const finish = (answers?: FieldAnswer[]) => {
        this.dialogs.close(dialog);
        resolve(answers);
      };
      const dialog: HostDialog = {
        kind: "question",
        detail: [text, ...choices.map(({ label }, at) => `${at + 1}. ${label}`)].join("\n"),
        keys: "Type the answer, or Esc to decline",
        questions: left.map(({ text, choices, multiple }) => ({
          text,
          multiple,
          choices: choices.map(({ label }) => label),
        })),
        answer(given) {
          const answers = left.map((question, at) => question.read(given[at] ?? []));
          const at = answers.indexOf(undefined);
          if (at >= 0) throw new Error(`"${given[at]?.join(", ")}" is no answer to: ${left[at]?.text}`);
          finish(answers);
        },
        submit(typed) {
          const answer = read((multiple ? typed.split(",") : [typed]).map((part) => part.trim()));
          if (answer !== undefined) finish([answer]);
          return true;
        },
        escape: () => finish(),
      };
      signal.addEventListener("abort", () => finish(), { once: true });
      this.dialogs.open(dialog);
    });
  }
}
