export type AnswerCheck = { value: unknown; problems?: undefined } | { problems: string[] };

/** What an answer must look like. */
export interface AnswerShape {
  /** Shown to the agent, where there is one. */
  jsonSchema: unknown;
  check(value: unknown): AnswerCheck | Promise<AnswerCheck>;
}

/** The part of Standard Schema (standardschema.dev) that `ask` uses. */
export interface AnswerSchema<Value = unknown> {
  readonly "~standard": {
    readonly validate: (value: unknown) => StandardResult | Promise<StandardResult>;
    readonly types?: { readonly output: Value } | undefined;
  };
}

interface StandardResult {
  readonly value?: unknown;
  readonly issues?:
    | readonly { message: string; path?: readonly (PropertyKey | { key: PropertyKey })[] | undefined }[]
    | undefined;
}

/** Undefined where the library cannot say. The agent then learns the shape from the prompt and from its mistakes. */
function describe(schema: AnswerSchema): unknown {
  const { jsonSchema } = schema["~standard"] as { jsonSchema?: { input(options: object): unknown } };
  try {
    return jsonSchema?.input({ target: "draft-2020-12", libraryOptions: { unrepresentable: "any" } });
  } catch {
    return undefined;
  }
}

export const shapeOfStandard = (schema: AnswerSchema): AnswerShape => ({
  jsonSchema: describe(schema),
  async check(given) {
    const { value, issues } = await schema["~standard"].validate(given);
    if (!issues) return { value };
    const problems = [...issues].map(({ path = [], message }) => {
      const keys = Array.from(path, (part) => String(typeof part === "object" ? part.key : part));
      return keys.length > 0 ? `${keys.join(".")}: ${message}` : message;
    });
    return { problems };
  },
});
