import { RequestError } from "@agentclientprotocol/sdk";
import type { BlockedKind } from "../../../contract/agent.js";
import { messageOf } from "../../../contract/errors.js";
import { shorten } from "../../../contract/text.js";
import { failureKind } from "../../text.js";

const AUTH_REQUIRED = RequestError.authRequired().code;

export interface ProgramFailure {
  kind: BlockedKind;
  detail: string;
}

/** What a program's error says, and what a person must do about it. */
export function failureOf(error: unknown): ProgramFailure {
  const { code = 0, data = undefined } = error instanceof RequestError ? error : {};
  // Some give the model service's status as the code, and some hide its words in the data.
  const status = code >= 400 && code < 600 ? `${code} ` : "";
  const more = data === undefined || data === null ? "" : ` ${JSON.stringify(data)}`;
  const detail = shorten(`${status}${messageOf(error)}${more}`, 2000);
  return { kind: code === AUTH_REQUIRED ? "login" : failureKind(detail), detail };
}
