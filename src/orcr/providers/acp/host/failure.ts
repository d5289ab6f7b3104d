import { RequestError } from "@agentclientprotocol/sdk";
import { z } from "zod";
import type { BlockedKind } from "../../../contract/agent.js";
import { messageOf } from "../../../contract/errors.js";
import { shorten } from "../../../contract/text.js";
import { failureKind } from "../../text.js";

const AUTH_REQUIRED = RequestError.authRequired().code;
/** How the SDK reports an error that an agent threw. */
const thrown = z.strictObject({ details: z.string() });

export interface ProgramFailure {
  kind: BlockedKind;
  detail: string;
}

/** What a program's error says, and what a person must do about it. */
export function failureOf(error: unknown): ProgramFailure {
  const { code = 0, data = undefined } = error instanceof RequestError ? error : {};
  // Some give the model service's status as the code, and some hide its words in the data.
  const status = code >= 400 && code < 600 ? `${code} ` : "";
  const more = data == null ? "" : `: ${thrown.safeParse(data).data?.details ?? JSON.stringify(data)}`;
  const detail = shorten(`${status}${messageOf(error)}${more}`, 2000);
  if (code === AUTH_REQUIRED) return { kind: "login", detail };
  // The sandbox refuses a host with a 403, as a model service refuses a login.
  return { kind: detail.includes("orcr's sandbox") ? "error" : failureKind(detail), detail };
}
