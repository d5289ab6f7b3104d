import type { ClientContext, PromptResponse, SessionUpdate } from "@agentclientprotocol/sdk";
import type { TurnOutcome } from "../../signal.js";
import { failureKind } from "../../text.js";
import type { HostPlan } from "../plan.js";
import type { Dialogs, HostDialog } from "./dialogs.js";
import { failureOf, type ProgramFailure } from "./failure.js";
import type { Journal } from "./journal.js";
import { LateText } from "./late-text.js";
import { asText, followUp, type ModelNote } from "./notes.js";
import { modelAmong } from "./options.js";
import type { PaneScreen } from "./pane.js";
import { MAX_ANSWER_LENGTH, ReplyText, wordsOf } from "./reply.js";
import type { SilenceWatch } from "./silence.js";
import type { ToolCalls } from "./tools.js";
import type { UsageMeter } from "./usage.js";

/** How long a program may take to stop before it is called stuck. */
const CANCEL_MS = 5000;
/** A model that keeps trying what is refused is told why only this often in one turn. */
const MOST_EXPLAINED = 5;
const CUT_SHORT: Record<string, string> = {
  max_tokens: "stopped at its limit of tokens.",
  max_turn_requests: "stopped at its limit of model requests in one turn.",
};

export interface HostPrompt {
  text: string;
  /** Absent for what was typed in the pane. */
  id?: string;
  raw?: boolean;
}

/** One of orcr's turns. The protocol cannot add to a running prompt, so what joins the turn is sent after it. */
interface HostTurn {
  prompts: HostPrompt[];
  notes: ModelNote[];
  answers: string[];
  reply?: ReplyText;
  /** A turn that did its work with tools is complete even if it says nothing. */
  usedTools?: boolean;
  /** A part of the running prompt's text came in a message that could not be read. */
  lostText?: boolean;
  failure?: ProgramFailure;
  /** Aborted when the turn is told to stop. */
  stop: AbortController;
  /** Set when it was closed without the program's word. */
  closed?: boolean;
}

export interface TurnDependencies {
  plan: HostPlan;
  agent: ClientContext;
  sessionId: string;
  journal: Journal;
  pane: PaneScreen;
  dialogs: Dialogs;
  silence: SilenceWatch;
  tools: ToolCalls;
  usage: UsageMeter;
  /** Adds the sandbox's part in a failure of the program, if it may have had one. */
  explained(failure: ProgramFailure): ProgramFailure;
  /** Aborted when the connection has gone. */
  gone: AbortSignal;
  /** Ends the agent if the program closes its output meanwhile. */
  awaitReply<Reply>(reply: Promise<Reply>): Promise<Reply>;
  /** Ends the agent as failed. */
  abandon(reason: string): void;
}

export class HostTurns {
  #turn: HostTurn | undefined;
  #ended: Promise<void> = Promise.resolve();
  readonly #late = new LateText();

  constructor(private readonly host: TurnDependencies) {}

  /** Aborted when the open turn stops, for whatever waits on its behalf. */
  get stopping(): AbortSignal | undefined {
    return this.#turn?.stop.signal;
  }

  /** Resolves when the open turn has been dealt with. */
  get ended(): Promise<void> {
    return this.#ended;
  }

  async take(prompt: HostPrompt): Promise<void> {
    while (this.stopping?.aborted) await this.#ended;
    const { journal, pane } = this.host;
    journal.signal({ type: "prompt", text: prompt.text, delivery: prompt.id, steered: this.#turn !== undefined });
    pane.show(`\n> ${prompt.text}`);
    if (this.#turn) return void this.#turn.prompts.push(prompt);
    this.#turn = { prompts: [prompt], notes: [], answers: [], stop: new AbortController() };
    this.#ended = this.#run(this.#turn);
  }

  tell(note: ModelNote): void {
    this.#turn?.notes.push(note);
  }

  /** Stops the open turn. With a `failure` it has failed, and with none it was interrupted. */
  interrupt(failure?: ProgramFailure): void {
    const { agent, sessionId, dialogs, plan } = this.host;
    const turn = this.#turn;
    if (!turn || turn.stop.signal.aborted) return;
    turn.failure = failure;
    if (turn.reply) agent.notify("session/cancel", { sessionId }).catch(() => {});
    turn.stop.abort();
    const detail = `${plan.name} was told to stop, and has not. Wait for it, or kill the agent.`;
    const stuck: HostDialog = { kind: "error", detail, keys: "Waiting" };
    const timer = setTimeout(() => {
      if (plan.unattended) return this.host.abandon(`${failure?.detail ?? ""} ${plan.name} would not stop.`.trim());
      this.host.silence.heard();
      turn.closed = true;
      dialogs.open(stuck, { type: "turn_closed", outcome: failure ? "failed" : "interrupted", text: "" });
    }, CANCEL_MS);
    void this.#ended.then(() => {
      clearTimeout(timer);
      dialogs.close(stuck);
    });
  }

  hear(update: SessionUpdate): void {
    const { journal, usage, plan } = this.host;
    const reply = this.#turn?.reply;
    const spent = usage.ofUpdate(update._meta);
    if (spent) journal.signal({ type: "usage", usage: spent });
    if (update.sessionUpdate === "config_option_update") usage.model = modelAmong(update.configOptions) ?? usage.model;
    if (update.sessionUpdate !== "agent_message_chunk") return;
    const text = wordsOf(update.content);
    if ((text && this.#late.isLate(update.messageId, reply)) || !reply) return;
    if (reply.length <= MAX_ANSWER_LENGTH) reply.add(text, update);
    else this.interrupt({ kind: "error", detail: `${plan.name}'s answer is over ${MAX_ANSWER_LENGTH / 2 ** 20} MiB.` });
  }

  loseText(): void {
    if (this.#turn) this.#turn.lostText = true;
  }

  toolCalled(): void {
    if (this.#turn) this.#turn.usedTools = true;
    this.#remark(this.#turn?.reply?.toolCalled());
  }

  #remark(text: string | undefined): void {
    if (text) this.host.journal.signal({ type: "remark", text });
  }

  async #run(turn: HostTurn): Promise<void> {
    const { journal, pane, dialogs, gone } = this.host;
    dialogs.label("(working) ");
    let outcome: TurnOutcome = "unanswered";
    for (let refusals = 0; !turn.stop.signal.aborted; ) {
      const notes = turn.notes.splice(0).filter(({ isRefusal }) => !isRefusal || refusals++ < MOST_EXPLAINED);
      const explains: boolean = outcome !== "failed" && notes.length > 0;
      const prompt: HostPrompt | undefined = explains ? { text: followUp(notes) } : turn.prompts.shift();
      if (!prompt) break;
      // What was said before a steering prompt does not answer it.
      if (!explains) this.#remark(turn.answers.splice(0).join("\n\n"));
      outcome = await this.#send(turn, prompt);
      // The program's exit is the news then.
      if (gone.aborted && outcome === "failed") return;
      if (gone.aborted) break;
    }
    const { failure } = turn;
    const text = turn.answers.join("\n\n");
    if (failure) outcome = "failed";
    else if (turn.stop.signal.aborted) outcome = "interrupted";
    else if (outcome === "unanswered" && text) outcome = "completed";
    turn.stop.abort();
    this.#turn = undefined;
    const blocked = failure ? [{ type: "blocked", ...failure, takesPrompts: true } as const] : [];
    if (!turn.closed) journal.signal({ type: "turn_closed", outcome, text }, ...blocked);
    pane.show(failure?.detail ?? (outcome === "completed" ? "" : `(${outcome})`));
    dialogs.label("");
  }

  async #send(turn: HostTurn, { text, raw }: HostPrompt): Promise<TurnOutcome> {
    const { plan, agent, sessionId, silence, tools, usage, journal } = this.host;
    const fail = (failure: ProgramFailure): TurnOutcome => {
      // Some programs answer a cancellation with an error.
      if (!turn.stop.signal.aborted) turn.failure = failure;
      return "failed";
    };
    const reply = new ReplyText(plan.quirks);
    Object.assign(turn, { reply, failure: undefined, lostText: false });
    const prompt = [{ type: "text" as const, text: raw ? text : asText(text, plan.quirks) }];
    const request = agent.request("session/prompt", { sessionId, prompt }) as Promise<PromptResponse | null>;
    const { result, error } = await silence.during(this.host.awaitReply(request)).then(
      (result) => ({ result, error: undefined }),
      (error) => ({ result: undefined, error: failureOf(error) }),
    );
    if (result?.stopReason === "end_turn") await this.#late.collect(reply);
    this.#late.close(reply);
    turn.reply = undefined;
    const spent = usage.ofResult(result);
    if (spent) journal.signalSoon({ type: "usage", usage: spent });
    await tools.settle();
    if (reply.wentOn) turn.notes = turn.notes.filter(({ isKnown }) => !isKnown);

    const spoken = raw ? undefined : reply.error({ modelAnswered: spent !== undefined });
    if (spoken) return fail(this.host.explained({ kind: failureKind(spoken), detail: spoken }));
    const refusal = raw || spent || turn.usedTools ? undefined : reply.refusal();
    const answer = refusal ?? (reply.text || (raw ? reply.notices : ""));
    if (answer) turn.answers.push(answer);
    if (error) return fail(this.host.explained(error));
    const reason: unknown = result?.stopReason;
    if (reason === "refusal" || refusal !== undefined) return "refused";
    if (reason === "end_turn" && turn.lostText)
      return fail({ kind: "error", detail: `${plan.name} sent a part of its answer in a malformed message.` });
    if (reason === "end_turn") return answer || raw || turn.usedTools ? "completed" : "unanswered";
    if (reason === "cancelled") return "interrupted";
    const known = typeof reason === "string" && Object.hasOwn(CUT_SHORT, reason) && CUT_SHORT[reason];
    return fail({ kind: "error", detail: `${plan.name} ${known || "ended the turn with a malformed reply."}` });
  }
}
