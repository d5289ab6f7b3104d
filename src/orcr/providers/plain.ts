// The formats of programs whose hooks orcr writes itself: they are orcr's own types, as JSON.
import type { Driver, TranscriptRecord } from "./driver.js";
import { parseRecord } from "./text.js";

export const plainFormats: Pick<Driver, "read" | "reply" | "answerReply"> = {
  read: (line) => parseRecord<{ records: TranscriptRecord[] }>(line).records ?? [],
  reply: (_hook, reply) => reply,
  answerReply: (_call, answers) => ({ say: "allow", answers }),
};
