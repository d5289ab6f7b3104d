import { invalidRequest } from "../../contract/errors.js";
import { MAX_PROMPT_BYTES } from "../../contract/protocol.js";
import { printable } from "../../contract/text.js";
import type { CommandOutcome } from "./command.js";
import { note } from "./output.js";

/** The prompt as given, or for `-` standard input less its last line end. */
export async function readPrompt(given: string): Promise<string> {
  if (given !== "-") return given;
  if (process.stdin.isTTY) note("Type the prompt, and end it with Ctrl-D on a line of its own.");
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    size += chunk.length;
    // The slack is for a byte-order mark and a line end, which are not part of the prompt.
    if (size > MAX_PROMPT_BYTES + 5) throw invalidRequest("A prompt is at most 1 MiB; put more in a file.");
    chunks.push(chunk);
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks)).replace(/\r?\n$/, "");
  } catch {
    throw invalidRequest("The prompt on standard input is not UTF-8 text.");
  }
}

/** Whether a person is there to ask. Scripts and agents are never asked. */
export const canConfirm = () => Boolean(process.stdin.isTTY && process.stdout.isTTY);

async function confirm(question: string): Promise<boolean> {
  const { createInterface } = await import("node:readline");
  const reader = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    reader.once("close", () => resolve(""));
    reader.question(`${printable(question)} [y/N] `, resolve);
  });
  reader.close();
  return /^y(es)?$/i.test(answer.trim());
}

export const YES = { yes: { short: "y", help: "Do not ask first; only a terminal is ever asked" } } as const;

/** Whether a person was asked about a destructive command and said no. With no question, there is nothing to ask. */
export async function declines(
  { options, json }: { options: { yes?: boolean }; json: boolean },
  question: () => string | undefined | Promise<string | undefined>,
): Promise<boolean> {
  const text = !options.yes && !json && canConfirm() && (await question());
  return text ? !(await confirm(text)) : false;
}

export const declined = (verb: string): CommandOutcome => ({ result: {}, text: `Nothing was ${verb}.`, exitCode: 1 });
