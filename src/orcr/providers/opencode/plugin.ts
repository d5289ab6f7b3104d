// Runs inside OpenCode, which takes every export of this file for a plug-in.
import { randomUUID } from "node:crypto";
import { loadBounds } from "../../permissions/bounds.js";
import type { TranscriptRecord } from "../driver.js";
import { isInterruptRequested, watchInterrupts } from "../interrupt-request.js";
import { ownCommand } from "../placement.js";
import { outOfTokens, Reporter } from "../reporter.js";
import type { Decider } from "../signal.js";
import { failureKind } from "../text.js";
import { redeemTicket } from "../ticket.js";
import type { Event, Failure, History, Message, OpenCodeClient, OpenCodeConfig } from "./api.js";
import { Guard } from "./guard.js";
import { meterRequests, type RequestTokens } from "./requests.js";

function closingFor({ name, data }: Failure): TranscriptRecord {
  if (name === "MessageAbortedError") return { type: "interrupted" };
  const detail = data?.message ?? name;
  return {
    type: "failed",
    kind: name === "ProviderAuthError" ? "login" : failureKind(`${data?.statusCode} ${detail}`),
    detail,
    cutOff: name === "ContentFilterError",
  };
}

function tokensOf({ tokens: { input, output, reasoning, cache } }: Message): RequestTokens {
  return { input, output: output + reasoning, cacheRead: cache.read, cacheWrite: cache.write };
}

export async function orcr({ client }: { client: OpenCodeClient }) {
  const dir = process.env.ORCR_LAUNCH_DIR;
  return dir ? hooks(dir, client) : {};
}

interface PluginTurn {
  id: string;
  busy: boolean;
  closing: TranscriptRecord;
  /** Each session's latest reply. */
  replies: Map<string, Message>;
  counted: Set<string>;
  finished: Set<string>;
  /** The user's prompts that no reply has taken up yet, by their messages' ids. */
  prompts: Set<string | undefined>;
  summaries: Set<string>;
  /** The unfinished replies that have called a tool. */
  calling: Set<string>;
  /** Whether the model's latest reply was its last word, and neither a tool call nor cut short. */
  hasAnswered?: boolean;
  /** Set once orcr has interrupted the turn. */
  stopping?: Promise<void>;
}

/** OpenCode goes idle in the same way after an answer and after a no in a dialog. */
function endingOf({ closing, hasAnswered, stopping }: PluginTurn, refusedBy: Decider | undefined): TranscriptRecord {
  if (hasAnswered) return closing;
  if (stopping !== undefined) return { type: "interrupted" };
  if (!refusedBy || closing.type !== "completed") return closing;
  return refusedBy === "hook" ? { type: "refused", words: "" } : { type: "interrupted" };
}

function hooks(dir: string, client: OpenCodeClient) {
  const reporter = new Reporter(dir);
  const guard = new Guard(reporter, client);
  const subagentSessions = new Set<string>();
  let turn: PluginTurn | undefined;
  /** The last prompt, if it came while a turn was open. */
  let joined: string | undefined;

  function submit(prompt: string, { busy = false, message }: { busy?: boolean; message?: string }): Promise<void> {
    joined = turn && prompt;
    if (!turn) {
      turn = {
        id: randomUUID(),
        busy,
        closing: { type: "interrupted" },
        replies: new Map(),
        counted: new Set(),
        finished: new Set(),
        prompts: new Set(),
        summaries: new Set(),
        calling: new Set(),
      };
      reporter.record({ type: "turn", id: turn.id });
    }
    if (message) turn.prompts.add(message);
    return reporter.note("UserPromptSubmit", { prompt_id: turn.id, prompt });
  }

  function close(): void {
    const closing = turn && endingOf(turn, guard.refusedBy);
    guard.endTurn();
    if (closing) reporter.record(closing);
    turn = undefined;
  }

  async function stop(stopped: PluginTurn): Promise<void> {
    // An abort would leave them on screen, where no key closes them any more.
    await guard.dismissDialogs();
    if (turn === stopped) await client._client.post({ url: `/session/${reporter.sessionId}/abort`, body: {} });
  }

  function count(turn: PluginTurn, { id, modelID: model }: Message, tokens: RequestTokens): void {
    if (turn.counted.has(id)) return;
    turn.counted.add(id);
    reporter.record({ type: "usage", message: id, usage: { model, ...tokens } });
  }

  function noteReply(turn: PluginTurn, reply: Message, isMain: boolean): void {
    const isNew = !reply.time.completed && turn.replies.get(reply.sessionID)?.id !== reply.id;
    if (isNew && isMain && !reply.summary) guard.refusedBy = undefined;
    if (!reply.time.completed) turn.replies.set(reply.sessionID, reply);
    if (reply.summary) turn.summaries.add(reply.id);
    if (turn.prompts.delete(reply.parentID)) reporter.record({ type: "prompt" });
    if (!reply.time.completed || turn.finished.has(reply.id)) return;
    turn.finished.add(reply.id);
    count(turn, reply, tokensOf(reply));
    if (!isMain || reply.summary) return;
    // Some model services say `stop` of a reply that calls tools.
    const calls = turn.calling.delete(reply.id) || reply.finish === "tool-calls";
    turn.hasAnswered = reply.finish === "stop" && !calls;
    if (calls) reporter.record({ type: "call", message: reply.id });
    // A reply that was cut off can be followed by one that is not, as after a steering prompt.
    if (turn.closing.type === "failed" && !turn.closing.cutOff) return;
    if (reply.finish === "length") turn.closing = outOfTokens("OpenCode");
    else turn.closing = { type: reply.finish ? "completed" : "interrupted" };
  }

  async function onEvent({ type, properties }: Event): Promise<void> {
    const isMain = "sessionID" in properties && properties.sessionID === reporter.sessionId;
    if (type === "permission.asked") await guard.asked(properties);
    if (type === "permission.replied") guard.replied(properties.requestID, properties.reply === "reject");
    if (type === "question.asked") await guard.questioned(properties);
    if (type === "question.replied" || type === "question.rejected")
      guard.replied(properties.requestID, type === "question.rejected");
    if (type === "session.created" && properties.info.parentID) subagentSessions.add(properties.info.id);
    // A prompt that joins a turn in its last moment is answered after that turn has gone idle.
    if (!turn && joined !== undefined && type === "session.status" && isMain && properties.status.type === "busy") {
      return submit(joined, { busy: true });
    }
    if (!turn) return;
    if (type === "message.part.updated" && properties.part.type === "tool") turn.calling.add(properties.part.messageID);
    if (type === "message.updated" && properties.info.role === "assistant") noteReply(turn, properties.info, isMain);
    if (type === "session.error" && isMain && properties.error?.name !== "ContextOverflowError" && properties.error) {
      turn.closing = closingFor(properties.error);
      if (!turn.busy) close();
    } else if (type === "session.status" && isMain) {
      // An earlier turn can report that it is idle a second time.
      if (properties.status.type !== "idle") turn.busy = true;
      else if (turn.busy) close();
    }
  }

  watchInterrupts(dir, () => {
    if (turn?.busy && isInterruptRequested(dir, turn.id)) turn.stopping = stop(turn).catch(() => {});
  });

  meterRequests((session, tokens) => {
    const reply = turn?.replies.get(session);
    if (turn && reply) count(turn, reply, tokens);
  });

  return {
    async config(config: OpenCodeConfig) {
      guard.configure(config, loadBounds(dir).mode === "bypass");
      await reporter.note("SessionStart");
    },
    // An OpenCode that the agent runs as a command inherits this plug-in, and is not the one that orcr follows.
    "shell.env": async (_call: unknown, { env }: { env: Record<string, string> }) => {
      env.ORCR_LAUNCH_DIR = "";
    },
    event: ({ event }: { event: Event }) => onEvent(event),
    async "chat.message"(
      { sessionID }: { sessionID: string },
      { message, parts }: { message?: { id: string }; parts: { text?: string }[] },
    ) {
      if (subagentSessions.has(sessionID)) return;
      for (const part of parts) part.text &&= redeemTicket(part.text, dir);
      if (sessionID !== reporter.sessionId) close();
      reporter.sessionId = sessionID;
      await submit(parts.find(({ text }) => text)?.text ?? "", { message: message?.id });
    },
    "tool.execute.before": (
      { tool, callID }: { tool: string; callID: string },
      { args }: { args: Record<string, unknown> },
    ) => guard.before(tool, callID, args),
    async "tool.execute.after"({ args = {} }: { args?: Record<string, unknown> }, result?: { output?: string }) {
      if (result?.output) result.output += reporter.advice(args, result.output);
    },
    async "experimental.chat.messages.transform"(_input: unknown, { messages }: History) {
      // The model must not take a dismissed dialog for a no, and work on.
      await turn?.stopping;
      // OpenCode stores a command as the gate rewrote it, and a model would copy that.
      for (const { state } of messages.flatMap(({ parts }) => parts))
        if (typeof state?.input?.command === "string") state.input.command = ownCommand(state.input.command);
    },
    async "experimental.text.complete"(at: { sessionID: string; messageID: string }, { text }: { text: string }) {
      if (at.sessionID !== reporter.sessionId || turn?.summaries.has(at.messageID)) return;
      if (text) reporter.record({ type: "text", message: at.messageID, text });
    },
    // After compacting, OpenCode prompts itself to go on, even when the user's prompt has had its answer.
    async "experimental.compaction.autocontinue"(
      at: { sessionID: string; overflow: boolean },
      next: { enabled: boolean },
    ) {
      if (at.sessionID === reporter.sessionId && turn?.hasAnswered && !at.overflow) next.enabled = false;
    },
  };
}
