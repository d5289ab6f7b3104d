import type { ModelMessage } from "ai";
import { toModelError } from "../../core/index.js";
import { MAX_ANSWER_ID_LENGTH, MAX_COMMENT_LENGTH } from "../../core/internal.js";
import type { ToolEntry } from "../tools/catalog.js";
import type { ToolCaller } from "../tools/options.js";
import { type ToolResult, toolError } from "../tools/results.js";
import { type CallOrigin, eitherSignal, type RequesterAnswer, type Toolbox } from "../tools/toolbox.js";
import { answersIn, type ChatAnswer, type ChatHistory } from "./answers.js";

/** What the SDK passes with each call. */
export interface SdkCall {
  toolCallId?: string;
  messages?: ModelMessage[];
  abortSignal?: AbortSignal;
}

/** Each costs a look in the store, and a client may send any number. It is the default cap on pending requests. */
const MAX_DECLINES = 100;

const neverAsked = () =>
  toolError("APPROVAL_NOT_FOUND", "The user was never asked to confirm this call, so it has not run.");

const unclear = () =>
  toolError("APPROVAL_PENDING", "The user's answer was neither yes nor no, so the call has not run.");

const UNHEARD =
  'toAISDKTools was given no `messages`, and the AI SDK did not show them, so a user\'s "no" is not stored or audited';
const warnedRuntimes = new WeakSet<object>();

/** The answer that the SDK takes for a "yes". Version 7 takes any truthy value, even the text "false". */
const yesTo = ({ toolCallId, messages }: SdkCall) =>
  answersIn(messages).find((answer) => answer.approved && answer.toolCallId === toolCallId);

const idOf = ({ approvalId }: ChatAnswer) =>
  typeof approvalId === "string" ? approvalId.slice(0, MAX_ANSWER_ID_LENGTH) : undefined;

/** The calls of one tool set. The SDK's approval parts carry a confirmation to the user and back, and decide nothing. */
export class ChatCalls {
  /** The results of calls that were made to ask the user, and turned out not to. */
  private readonly early = new Map<string | undefined, { args: unknown; result: ToolResult }>();
  private hasHistory = false;

  constructor(
    private readonly toolbox: Toolbox,
    private readonly caller: ToolCaller,
    private readonly signal: AbortSignal | undefined,
  ) {}

  private originOf({ toolCallId, abortSignal }: SdkCall) {
    return { toolCallId, signal: eitherSignal(this.signal, abortSignal), ...this.caller };
  }

  /** Stores the request before the SDK shows its buttons, so that an answer has something to be checked against. */
  async needsApproval(entry: ToolEntry, args: unknown, call: SdkCall): Promise<boolean> {
    // The SDK asks again when the answer comes back. A request made now would make a forged answer true.
    if (yesTo(call)) return true;
    const origin = this.originOf(call);
    if (!(await this.toolbox.wouldAskRequester(entry, args, origin))) return false;
    const result = await this.toolbox.run(entry, args, origin);
    if (result.status === "approval-required" && result.approval.waitingFor === "requester") {
      if (!this.hasHistory) this.warnOnce();
      return true;
    }
    this.early.set(call.toolCallId, { args, result: await this.toolbox.present.result(entry, result, args) });
    return false;
  }

  private warnOnce(): void {
    const { runtime } = this.toolbox;
    if (!warnedRuntimes.has(runtime)) runtime.report(UNHEARD, new Error("Pass it the chat's messages."));
    warnedRuntimes.add(runtime);
  }

  execute(entry: ToolEntry, args: unknown, call: SdkCall = {}) {
    const origin = this.originOf(call);
    const yes = yesTo(call);
    if (yes) return yes.approved === true ? this.confirm(entry, args, origin, idOf(yes)) : Promise.resolve(unclear());
    const early = this.early.get(call.toolCallId);
    if (early && early.args === args && this.early.delete(call.toolCallId)) return Promise.resolve(early.result);
    return entry.capability?.meta.stream
      ? this.toolbox.stream(entry, args, origin)
      : this.toolbox.call(entry, args, origin);
  }

  /** The SDK would swallow a failure. */
  hear(history: ChatHistory): Promise<void> {
    return this.recordDeclines(history).catch((cause) =>
      this.toolbox.runtime.report('A user\'s "no" could not be stored', cause),
    );
  }

  /** Tells the runtime of each "no", of which the SDK tells a tool nothing. */
  async recordDeclines(history: ChatHistory): Promise<void> {
    this.hasHistory = true;
    const declines = answersIn(history).filter(({ approved }) => approved === false);
    for (const decline of declines.slice(-MAX_DECLINES)) {
      const { toolName, toolCallId, input, reason } = decline;
      const entry = this.toolbox.find(toolName);
      const comment = typeof reason === "string" ? reason.slice(0, MAX_COMMENT_LENGTH) : undefined;
      const no = { status: "rejected", comment, answerId: idOf(decline) } as const;
      const result = entry && (await this.answer(entry, input, this.originOf({ toolCallId }), no));
      // A "no" that is not stored would leave the request open to a later "yes".
      if (result?.status === "failed" && result.error.code === "STORE_UNAVAILABLE") throw result.error;
    }
  }

  private async confirm(entry: ToolEntry, args: unknown, origin: CallOrigin, answerId?: string): Promise<ToolResult> {
    const { present } = this.toolbox;
    const yes = { status: "approved", answerId } as const;
    try {
      let result = await this.answer(entry, args, origin, yes);
      // An `execution` policy may now ask for more, in a new request for the same call. The SDK cannot ask twice.
      if (result?.status === "approval-required" && result.approval.waitingFor === "requester")
        result = (await this.answer(entry, args, origin, yes, result.approval.id)) ?? result;
      return result ? await present.result(entry, result) : neverAsked();
    } catch (cause) {
      // The SDK would give the model the message of whatever is thrown.
      this.toolbox.runtime.report("A confirmation could not be looked up", cause);
      return await present.error(toModelError(cause));
    }
  }

  /**
   * Some providers use a tool call's id again, so several requests may have it. The arguments tell them apart,
   * and an answer that was heard before goes back to the request that it answered then.
   */
  private async answer(entry: ToolEntry, args: unknown, origin: CallOrigin, answer: RequesterAnswer, onlyId?: string) {
    const asked = (await this.toolbox.confirmationsFor(entry, origin)).filter(({ id }) => !onlyId || id === onlyId);
    const answered = asked.filter(({ decisions }) =>
      decisions.some(({ answerId }) => answerId && answerId === answer.answerId),
    );
    for (const { id } of answered.length > 0 ? answered : asked) {
      const result = await this.toolbox.confirm(id, { ...answer, expectedInput: entry.input.read(args) }, origin);
      if (!("error" in result && result.error.code === "APPROVAL_NOT_FOUND")) return result;
    }
    return undefined;
  }
}
