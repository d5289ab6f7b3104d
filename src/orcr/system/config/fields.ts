import { z } from "zod";

/** What a configuration can name, which only the layers above this one know. */
export interface Vocabulary {
  providers: readonly string[];
  /** Whether the text is the first words of one shell command. */
  isPlainCommand(text: string): boolean;
}

export const text = z.string("must be a string");
export const word = text.regex(/\S/, "must not be empty");
export const whole = (least: number) => {
  const rule = `must be a whole number, ${least} or more`;
  return z.int(rule).min(least, rule);
};
export const oneOf = <const T extends readonly string[]>(values: T) =>
  z.enum(values, `must be one of ${values.join(", ")}`);
export const listOf = <T extends z.ZodType>(item: T) => z.array(item, "must be a list");
export const section = <T extends z.ZodRawShape>(shape: T) => z.object(shape, "must be an object");
