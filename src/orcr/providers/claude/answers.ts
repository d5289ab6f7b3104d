import type { ToolCall } from "../../contract/tool-call.js";
import { hookReply } from "../hook-replies.js";

/** A call that asks about a plan and carries none: the model has not written its plan file. */
const NO_PLAN = "Claude Code wants to leave plan mode, and has written no plan.";

export const withPlan = (call: ToolCall): ToolCall =>
  call.tool === "ExitPlanMode" ? { ...call, input: { plan: NO_PLAN, ...(call.input as object) } } : call;

/** A hook answers for the user by allowing the call with the answers in its input. */
export function answerInClaude({ tool, input }: ToolCall, answers: string[][]): unknown {
  const texts = answers.map((chosen) => chosen.join(", "));
  const allow = (updatedInput: object) => ({
    hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow", updatedInput } },
  });
  if (tool === "ExitPlanMode") {
    const reason = `The user has not approved the plan, and says: ${texts[0]}`;
    // It reads the plan from its file, which may be too long for a reply.
    return texts[0] === "Yes" ? allow({}) : hookReply("ask", { say: "deny", reason });
  }
  const { questions } = input as { questions: { question: string }[] };
  return allow({ questions, answers: Object.fromEntries(questions.map(({ question }, at) => [question, texts[at]])) });
}
