import type { Decision, ToolCall } from "../../contract/tool-call.js";
import type { Verdict } from "../../permissions/decide.js";
import type { Driver, Reply } from "../driver.js";

/** A reply must fit a pipe's buffer. */
const REASON_LENGTH = 2000;

export const replyOf = (decision: Decision): Reply =>
  decision.allow ? { say: "allow" } : { say: "deny", reason: decision.reason.slice(0, REASON_LENGTH) };

export function replyTo(verdict: Verdict, call: ToolCall): Reply {
  if (verdict.say === "refuse") return replyOf({ allow: false, reason: verdict.why });
  if (verdict.say === "ask") return { say: "ask" };
  // A yes would skip the dialog of a question.
  if (call.harmless && !call.programAsks) return { say: "pass" };
  return verdict.where === "sandbox" ? { say: "allow", sandbox: true } : { say: "allow" };
}

/** Whether a call that needs a person waits in the gate's own hook, and never reaches the program's dialog. */
export const waitsAtGate = (verdict: Verdict, { dialogKeys, hooksAnswerDialogs }: Driver): boolean =>
  verdict.say === "ask" && Boolean(dialogKeys || (verdict.binding && hooksAnswerDialogs));
